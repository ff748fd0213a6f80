"""The trainer's texts in this package's words."""

import re

# The trainer names a field of its request in backquotes. Most options have their field's name.
ARGUMENTS = {
    "bindings": "bind",
    "column_delays": "cost_delay",
    "expected_workers": "spec.cost_prediction.training.expected_workers",
    "initial_model": "start_from",
    "max_seconds": "max_time",
    "models": "task",
    "relative_gap": "gap",
    "table": "data",
    "time_limit_seconds": "time_limit",
    "uncertain_columns": "uncertain",
}
# A refusal of a value has no backquotes, as in "training: max_seconds is -1".
FIELD = re.compile(r"`(\w+)`|(?:^|(?<=: ))(\w+_\w+)(?= is )|\b(initial_model)\b")


def in_arguments(text: str) -> str:
    """With the name of an argument in place of each field that has another."""

    def replace(found: re.Match[str]) -> str:
        field = found[found.lastindex or 0]
        return found[0].replace(field, ARGUMENTS.get(field, field))

    return FIELD.sub(replace, text)
