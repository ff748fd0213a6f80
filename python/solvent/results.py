"""A job's result as sentences, as frames, and as the result.json that lies beside a model."""

import hashlib
import json
import math
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from solvent.answers import Evaluation
from solvent.errors import warn
from solvent.v1 import earlier_model_pb2, job_pb2, stored_model_pb2

AnyMessage = TypeVar("AnyMessage", bound=Message)

# The columns of `scores`, with the fields of Regrets that they show.
SCORE_FIELDS = {
    "mean_objective": "mean_objective",
    "mean_optimum": "mean_optimum",
    "tail_objective": "tail_objective",
    "service_level": "service_level",
    "mean_regret": "absolute_regret",
    "total_regret": "total_regret",
    "decision_error": "decision_error",
    "failed_decisions": "failed_decisions",
}


def verdict_of(result: job_pb2.JobResult) -> str:
    if result.HasField("retraining"):
        return result.retraining.summary
    comparisons = list(result.comparisons)
    if result.HasField("verdict"):
        # The user's own forecast comes first, and is what the model would replace.
        forecast = comparisons[: result.baselines.HasField("forecast") and not result.service]
        comparisons = [result.verdict, *(one for one in forecast if one != result.verdict)]
    sentences = [one.verdict for one in (*comparisons, result.decision_focus, result.tuning)]
    if result.HasField("verdict"):
        sentences[0] = f"The best baseline is {result.verdict.reference}. {sentences[0]}"
    sentences += [
        f"{one.verdict} Both follow the same rule."
        for one in result.comparisons
        if result.carrying and one.reference.endswith("with scenarios")
    ]
    sentences[:0] = [
        f"The service level of {one.variables} is {one.level:.1%} ({one.level_interval.low:.1%} to "
        f"{one.level_interval.high:.1%}), where {100 * one.asked:g}% was asked for."
        for one in result.service
    ]
    sentences += [*result.carrying, result.uncertainty]
    if untested := [one.name for one in result.relaxed_regrets if not one.tested_exactly]:
        sentences.append(
            f"These did worse on the relaxation, and were left there: {', '.join(untested)}."
        )
    regrets = result.regrets
    if regrets.HasField("absolute_regret"):
        sentences.insert(
            0,
            f"On the test samples the mean objective is {regrets.mean_objective:,.6g}, against "
            f"{regrets.mean_optimum:,.6g} in hindsight.",
        )
    if regrets.HasField("tail_objective"):
        share = f"{100 * regrets.tail_share:g}%"
        sentences[0] += f" On the worst {share} it is {regrets.tail_objective:,.6g}."
    if regrets.HasField("decision_error"):
        error = regrets.decision_error
        sentences.insert(0, f"On the test samples it is {error:.3%} from the recorded decisions.")
    for fold in result.folds:
        if chosen := _chosen(fold.result):
            sentences.append(f"The period from {fold.first_sample} chose {chosen}.")
    if result.folds:
        sentences.append(
            f"That covers {len(result.folds)} periods. This is the last one's model; for one to go "
            "live with, train with no_test=True."
        )
    if not (result.HasField("regrets") or result.HasField("graph_scores")):
        sentences.append("Nothing was tested, so only a backtest can say how good this model is.")
    return "\n".join(filter(None, sentences))


def _chosen(result: job_pb2.JobResult) -> str | None:
    return next((one.name for one in result.candidates if one.chosen), None)


def warn_of_beaten_optima(count: int) -> None:
    if count:
        warn(
            f"{count} times a decision beat the oracle's answer for the true costs, and was taken "
            "as the optimum. The oracle is a heuristic, so the real regrets may be higher"
        )


def warn_about(result: job_pb2.JobResult) -> None:
    """Warns of all that makes a result's figures mean less than they seem to."""
    infeasible = result.regrets.infeasible_decisions
    for failed, cause, cure in (
        (result.regrets.failed_decisions - infeasible, "unbounded", "Bounds on the variables"),
        (infeasible, "infeasible", "Slack variables with prices"),
    ):
        if failed:
            warn(
                f"{failed} of the model's decisions failed, because its predictions left the task "
                f"{cause}. Its means leave them out. {cure} would prevent this"
            )
    warn_of_beaten_optima(result.solves.beaten_optima)
    if cut_short := result.solves.hit_time_limit:
        warn(f"{cut_short} solves reached the time limit, so another run may give other results")
    if result.out_of_time:
        warn("training ran out of time, and kept its best model so far")


def scores(result: job_pb2.JobResult | Evaluation) -> Any:
    """A pandas frame with a row for the model and for each baseline that the result has."""
    import pandas

    parts = {
        "model": (result, "regrets"),
        "plain forecast with scenarios": (result.baselines, "with_scenarios"),
        "point forecast": (result.baselines, "point_forecast"),
        "your forecast": (result.baselines, "forecast"),
        "learned value": (result.baselines, "learned_value"),
        "looking ahead": (result.baselines, "lookahead"),
        "constant value": (result.baselines, "constant_value"),
        "program as it stands": (result.baselines, "as_it_stands"),
        "ridge": (result.baselines, "ridge"),
        "boosted trees": (result.baselines, "boosted_trees"),
        "historical mean": (result.baselines, "mean"),
        "least squares": (result.baselines, "least_squares"),
        "log least squares": (result.baselines, "log_least_squares"),
        "model, on the larger tasks": (result, "larger_tasks"),
        "model, on samples it trained on": (result.trained_on, "regrets"),
    }
    rows = {}
    for name, (holder, field) in parts.items():
        if (regrets := plain(holder)[field]) is not None:
            rows[name] = {column: regrets[key] for column, key in SCORE_FIELDS.items()}
    return pandas.DataFrame.from_dict(rows, orient="index").dropna(axis="columns", how="all")


def folds(result: job_pb2.JobResult) -> Any:
    """A pandas frame with a row for each period of a backtest."""
    import pandas

    rows = []
    for fold in result.folds:
        row, regrets = plain(fold), plain(fold.result.regrets)
        del row["result"]
        row["chosen"] = _chosen(fold.result)
        row |= {column: regrets[key] for column, key in SCORE_FIELDS.items()}
        row |= {f"gain over {one.reference}": one.absolute_gain for one in fold.result.comparisons}
        # Against the point forecast, that gain is among the comparisons.
        if fold.result.decision_focus.reference not in ("", "the point forecast"):
            row["gain from training for decisions"] = fold.result.decision_focus.absolute_gain
        rows.append(row)
    index = pandas.RangeIndex(1, len(rows) + 1, name="period")
    return pandas.DataFrame(rows, index=index).dropna(axis="columns", how="all")


def candidates(result: job_pb2.JobResult) -> Any:
    """A pandas frame with a row for each model that the recipe `auto` tried."""
    import pandas

    columns = ["name", "decision_focused", "chosen", "weight", "validation_regret", "test_regret"]
    rows = []
    for one in map(plain, result.candidates):
        test = (one["regrets"] or {}).get("absolute_regret")
        rows.append([*(one[key] for key in columns[:4]), one["validation_absolute_regret"], test])
    frame = pandas.DataFrame(rows, columns=columns).set_index("name")
    return frame.astype(dict.fromkeys(columns[3:], float))


def importances(result: job_pb2.JobResult) -> Any:
    """A pandas series of how much the mean regret rises when each feature is shuffled."""
    import pandas

    rises = {one.feature: one.regret_increase for one in result.feature_importances}
    return pandas.Series(rises, name="regret_increase", dtype=float)


def plain(message: Any) -> dict[str, Any]:
    """As `solvent --json` has a message: all its fields are there, and an absent one is None."""

    def value_of(field: Any, value: Any) -> Any:
        if field.message_type is None:
            if field.enum_type is not None:
                return field.enum_type.values_by_number[value].name
            return None if isinstance(value, float) and not math.isfinite(value) else value
        if isinstance(message, job_pb2.Regrets):
            return [value.low, None if math.isinf(value.high) else value.high]
        return plain(value)

    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            fields[field.name] = [value_of(field, element) for element in value]
        elif field.has_presence and not message.HasField(field.name):
            fields[field.name] = None
        else:
            fields[field.name] = value_of(field, value)
    return fields


def _flattened(result: job_pb2.JobResult) -> dict[str, Any]:
    """result.json has the model's regrets at the top, and each period's result in that period."""
    document = plain(result) | plain(result.regrets)
    del document["regrets"]
    for fields, fold in zip(document["folds"], result.folds, strict=True):
        del fields["result"]
        fields |= _flattened(fold.result)
    return document


def _nested(fields: dict[str, Any]) -> dict[str, Any]:
    """Undoes `_flattened`, for a parser that ignores unknown keys."""
    periods = [fold | {"result": _nested(fold)} for fold in fields.get("folds", [])]
    return fields | {"regrets": fields, "folds": periods}


def result_json(job: job_pb2.Job, variable_names: Mapping[str, str]) -> bytes:
    """With the keys that `solvent train --out` writes, and the names that lost their spaces."""
    document = _flattened(job.result)
    whole = json_format.MessageToDict(job, preserving_proto_field_name=True)
    document |= {key: whole.get(key) for key in ("spec", "progress", "error")}
    document |= {"notes": list(job.notes), "files": list(job.files), "name": job.spec.name}
    document |= {"job_id": job.id, "state": "SUCCEEDED"}
    document["submit_time"] = job.submit_time.ToDatetime().strftime("%Y-%m-%dT%H:%M:%SZ")
    if variable_names:
        document["variable_names"] = dict(variable_names)
    return json.dumps(document, indent=2, ensure_ascii=False).encode() + b"\n"


def read_result_json(text: bytes, model: bytes) -> tuple[job_pb2.Job, dict[str, str]] | None:
    """The job's result and notes, and those names. None unless the file is about this model."""
    try:
        document = json.loads(text)
        result = _parsed(_nested(_with_interval_messages(document)), job_pb2.JobResult())
        job = job_pb2.Job(result=result, notes=document.get("notes") or [])
        names = dict(document.get("variable_names") or {})
    except (ValueError, TypeError, AttributeError, json_format.ParseError):
        return None
    if result.HasField("graph_scores") or not result.regrets.ListFields():
        job.result.ClearField("regrets")
    return (job, names) if result.weights_sha256 == _weights_sha256(model) else None


def _parsed(fields: dict[str, Any], message: AnyMessage) -> AnyMessage:
    return json_format.ParseDict(fields, message, ignore_unknown_fields=True)


def _with_interval_messages(value: Any) -> Any:
    """result.json has a regret's interval as a pair, and an infinite end as null."""
    if isinstance(value, list):
        return [_with_interval_messages(element) for element in value]
    if not isinstance(value, dict):
        return value
    fields = {key: _with_interval_messages(one) for key, one in value.items() if one is not None}
    for key, one in fields.items():
        if key.endswith("_interval") and isinstance(one, list):
            fields[key] = {"low": one[0], "high": "Infinity" if one[1] is None else one[1]}
    return fields


def _weights_sha256(model: bytes) -> str:
    """A model holds its own hash, but for those of formats 1 to 3."""
    try:
        if recorded := stored_model_pb2.StoredModel.FromString(model).provenance.weights_sha256:
            return recorded
        stored = earlier_model_pb2.EarlierModel.FromString(model)
    except DecodeError:
        return "none"
    parts = [np.array(parameter.values, "<f4").tobytes() for parameter in stored.parameters]
    if stored.HasField("average"):
        average = stored.average
        average.stand_in.SetInParent()
        for forecaster in (average.stand_in, *average.forecasters):
            forecaster.ClearField("known_costs")
        parts += [average.SerializeToString(), stored.scenarios.SerializeToString()]
    return hashlib.sha256(b"".join(parts)).hexdigest()
