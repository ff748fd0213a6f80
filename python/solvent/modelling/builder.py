"""What the readers of all the modelling tools share."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeAlias

from solvent.errors import BadInput
from solvent.program import Program
from solvent.v1 import task_pb2

# Pairs of a variable's place and its coefficient. A variable may come more than once.
Terms: TypeAlias = Iterable[tuple[int, float]]


class Builder:
    def __init__(self, maximize: bool):
        sense = task_pb2.SENSE_MAXIMIZE if maximize else task_pb2.SENSE_MINIMIZE
        self.milp = task_pb2.Milp(sense=sense, matrix=task_pb2.SparseMatrix(row_starts=[0]))

    def add_variable(
        self, name: str, lower: float | None, upper: float | None, integer: bool
    ) -> int:
        milp = self.milp
        milp.variable_names.append(name)
        milp.variable_lower.append(_bound(name, lower, -math.inf))
        milp.variable_upper.append(_bound(name, upper, math.inf))
        milp.integer.append(bool(integer))
        milp.objective.append(0)
        return len(milp.objective) - 1

    def add_row(self, name: str, lower: float | None, terms: Terms, upper: float | None) -> None:
        sums = self._sums(name, terms)
        columns = sorted(column for column, value in sums.items() if value != 0)
        milp = self.milp
        milp.row_names.append(name)
        milp.row_lower.append(_bound(name, lower, -math.inf))
        milp.row_upper.append(_bound(name, upper, math.inf))
        milp.matrix.columns.extend(columns)
        milp.matrix.values.extend(sums[column] for column in columns)
        milp.matrix.row_starts.append(len(milp.matrix.columns))

    def set_objective(self, terms: Terms, constant: float) -> None:
        for column, value in self._sums("the objective", terms).items():
            self.milp.objective[column] = value
        self.milp.objective_constant = float(constant)

    def finish(self) -> Program:
        for kind, names in (("variables", self.milp.variable_names), ("rows", self.milp.row_names)):
            for name, count in Counter(names).most_common(1):
                if count > 1:
                    raise BadInput(f"the model has {count} {kind} named {name!r}")
        if not self.milp.variable_names:
            raise BadInput("the model has no variables")
        return Program.from_message(self.milp)

    def _sums(self, where: str, terms: Terms) -> dict[int, float]:
        sums: dict[int, float] = {}
        for column, value in terms:
            sums[column] = sums.get(column, 0) + float(value)
            if not math.isfinite(value):
                variable = self.milp.variable_names[column]
                raise BadInput(f"the coefficient of {variable} in {where} is {value}")
        return sums


def _bound(name: str, given: float | None, absent: float) -> float:
    if given is not None and math.isnan(given):
        raise BadInput(f"a bound of {name} is NaN")
    return absent if given is None else float(given)


def unsupported(what: str) -> BadInput:
    return BadInput(
        f"the model has {what}; a task must have linear rows, and a linear or quadratic objective"
    )


def unknown(what: str) -> BadInput:
    return BadInput(f"the model has {what}, which Solvent does not know, and will not leave out")


def check_fields(
    part: Any, fields: Iterable[str], known: Collection[str], make_empty: Callable[[], Any]
) -> None:
    """Refuses a part that uses one of its library's `fields` which is not `known`.

    A field that a later release adds is harmless as long as it is as in an empty model.
    """
    for field in sorted(set(fields) - set(known)):
        try:
            is_unused = bool(getattr(part, field, None) == getattr(make_empty(), field, None))
        except (TypeError, ValueError):
            is_unused = False
        if not is_unused:
            raise unknown(f"something in {type(part).__name__}.{field}")
