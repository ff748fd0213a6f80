"""Keyword arguments, and the messages that they stand for. They follow `solvent`'s flags."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, TypeVar

import numpy as np
from google.protobuf import json_format
from google.protobuf.message import Message

from solvent.access import FilePath
from solvent.errors import BadInput
from solvent.inputs import Table
from solvent.v1 import job_spec_pb2
from solvent.v1.file_source_pb2 import FileSource
from solvent.v1.history_pb2 import TableOptions
from solvent.v1.loss_service_pb2 import LossSetup

AnyMessage = TypeVar("AnyMessage", bound=Message)

KnownCosts: TypeAlias = Literal["keep", "replace"]


class TrainedModel(Protocol):
    """A `Model`, as far as a job that starts from it is concerned."""

    def to_bytes(self) -> bytes: ...


class SolveOptions(TypedDict, total=False):
    engine: Literal["auto", "general", "cbc", "highs"]
    gap: float
    absolute_gap: float
    node_limit: int
    time_limit: float


class LossOptions(SolveOptions, total=False):
    """docs/reference/losses.md says which of these each loss has."""

    draws: int
    noise: float
    noise_kind: Literal["additive", "multiplicative"]
    step: float
    two_sided: bool
    target_nonzeros: float
    normalize: bool
    regularization: float
    iterations: int
    subtract_true_costs: bool
    margin: float
    temperature: float


class TableFormat(TypedDict, total=False):
    encoding: str
    sheet: str
    decimal_mark: Literal["point", "comma"]
    skip_incomplete: bool


class SampleOptions(SolveOptions, TableFormat, total=False):
    """How files are read, for a job and for new samples."""

    sense: Literal["maximize", "minimize"]


class RetrainOptions(TableFormat, total=False):
    """All else is as in the job that made the model."""

    cost_map: Table
    max_time: float


class JobOptions(SampleOptions, total=False):
    cost_map: Table
    known_costs: KnownCosts
    feature_columns: Sequence[str]
    id_columns: Sequence[str]
    categorical_columns: Sequence[str]
    # A template for each column, or texts such as "price=price_{hour:02}".
    bind: Mapping[str, str] | Sequence[str]
    every: str
    time_column: str
    clock_column: str
    time_zone: str
    series_columns: Sequence[str]
    time_gap: int
    lags: Sequence[int]
    # One delay for all, or one for each of some columns.
    cost_delay: int | Mapping[str, int]
    uncertain: Sequence[str]
    trusted_columns: Sequence[str]
    recourse: Sequence[str]
    # The next sample's entry for each variable, or texts such as "left_*=rhs:stock_*".
    carry: Mapping[str, str] | Sequence[str]
    # Plans for the mean of the worst samples: 0.9 means the worst tenth.
    cvar: float
    cvar_weight: float
    # A level for each pattern of recourse variables, or texts such as "short_*=0.95".
    service: Mapping[str, float] | Sequence[str]
    no_test: bool
    # Either of these makes the job a backtest.
    folds: int
    period: int
    date_order: Literal["day-first", "month-first"]
    start_from: TrainedModel | FilePath
    name: str
    method: Literal["mse", "spo", "implicit", "explicit"]
    loss: str
    recipe: Literal["auto", "paper", "linear"]
    average: bool
    epochs: int
    seed: int
    max_time: float
    batch_size: int
    # A JobSpec as JSON gives it, for all else. The other options override it.
    spec: Mapping[str, Any]


SOLVE_FIELDS = {
    "engine": "engine",
    "gap": "relative_gap",
    "absolute_gap": "absolute_gap",
    "node_limit": "node_limit",
    "time_limit": "time_limit_seconds",
}
TABLE_FIELDS = {
    key: key
    for key in (
        "feature_columns",
        "trusted_columns",
        "skip_incomplete",
        "id_columns",
        "categorical_columns",
        "every",
        "time_column",
        "clock_column",
        "time_zone",
        "series_columns",
        "time_gap",
        "lags",
        "no_test",
        "date_order",
    )
} | {"uncertain": "uncertain_columns"}
TRAINING_FIELDS = {
    "average": "average",
    "epochs": "epochs",
    "batch_size": "batch_size",
    "max_time": "max_seconds",
}
CHOICE_FIELDS = {key: key for key in ("method", "loss", "recipe")}


def _check_keys(options: Mapping[str, Any], kind: type) -> None:
    known = kind.__annotations__
    if unknown := options.keys() - known.keys():
        raise TypeError(f"unknown option {min(unknown)!r}; the options are {', '.join(known)}")


def _merge(fields: Mapping[str, Any], message: Message) -> None:
    try:
        json_format.ParseDict(dict(fields), message)
    except json_format.ParseError as error:
        raise BadInput(str(error)) from None


def _apply(options: Mapping[str, Any], fields: Mapping[str, str], message: Message) -> None:
    for key, field in fields.items():
        if (value := options.get(key)) is None:
            continue
        if key in (
            "engine",
            "known_costs",
            "method",
            "recipe",
            "date_order",
            "sense",
            "decimal_mark",
            "noise_kind",
        ):
            value = f"{key}_{value}".upper().replace("-", "_")
        elif field.endswith("_columns") or key == "recourse":
            value = [value] if isinstance(value, str) else list(value)
        elif key == "lags":
            value = np.ravel(value).tolist()
        try:
            json_format.ParseDict({field: value}, message)
        except json_format.ParseError:
            raise BadInput(f"{key} cannot be {options[key]!r}{_choices(field, message)}") from None


def _choices(field: str, message: Message) -> str:
    """Lists an enum's values as an option spells them."""
    described: Any = message.DESCRIPTOR.fields_by_name[field]
    if described.enum_type is None:
        return ""
    names = (one.name.lower().removeprefix(f"{field}_") for one in described.enum_type.values)
    return "; give " + ", ".join(repr(n.replace("_", "-")) for n in names if n != "unspecified")


def _pairs(options: Mapping[str, Any], key: str, example: str) -> list[tuple[str, str]]:
    """Takes a mapping, a text such as "a=b", or several texts."""
    given = options.get(key) or []
    if isinstance(given, Mapping):
        return list(given.items())
    texts = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(text, str) and "=" in text for text in texts):
        raise BadInput(f"{key} cannot be {given!r}; give {example} or the like")
    return [(left.strip(), right.strip()) for left, right in (one.split("=", 1) for one in texts)]


def _apply_pairs(options: JobOptions, job: job_spec_pb2.CostPrediction) -> None:
    if pairs := _pairs(options, "bind", "{'price': 'price_{hour:02}'}"):
        bindings = [{"column": column, "name_template": name} for column, name in pairs]
        _merge({"bindings": bindings}, job.table_options)
    if pairs := _pairs(options, "carry", "{'left_*': 'rhs:stock_*'}"):
        _merge({"carry": [{"variable": one, "entry": entry} for one, entry in pairs]}, job.models)


def _apply_risk(options: JobOptions, job: job_spec_pb2.CostPrediction) -> None:
    _apply(options, {"cvar": "cvar", "cvar_weight": "cvar_weight"}, job.risk)
    if pairs := _pairs(options, "service", "{'short_*': 0.95}"):
        _merge({"service": [{"variables": one, "level": level} for one, level in pairs]}, job.risk)


def _apply_delays(options: JobOptions, table: TableOptions) -> None:
    if isinstance(delays := options.get("cost_delay"), Mapping):
        _merge({"column_delays": [{"column": key, "delay": delays[key]} for key in delays]}, table)
    else:
        _apply(options, {"cost_delay": "cost_delay"}, table)


def with_solve_options(options: SolveOptions, message: AnyMessage) -> AnyMessage:
    """Fills in a SolveOptions or a SolveOverrides."""
    _check_keys(options, SolveOptions)
    _apply(options, SOLVE_FIELDS, message)
    return message


def loss_setup_of(name: str, relax: bool, seed: int, options: LossOptions) -> LossSetup:
    _check_keys(options, LossOptions)
    setup = LossSetup(loss=name)
    _merge({"seed": int(seed), "solves": {"relax": bool(relax)}}, setup)
    _apply(options, SOLVE_FIELDS, setup.solves)
    _apply(options, {key: key for key in options if key not in SOLVE_FIELDS}, setup.options)
    return setup


def with_known_costs(known_costs: KnownCosts | None, message: AnyMessage) -> AnyMessage:
    """Fills in a ModelFiles or a NewSamples."""
    _apply({"known_costs": known_costs}, {"known_costs": "known_costs"}, message)
    return message


def with_sample_options(options: SampleOptions, request: AnyMessage) -> AnyMessage:
    """Fills in a PredictRequest or an EvaluateRequest, but for its files."""
    _check_keys(options, SampleOptions)
    fields: Any = request
    fields.solves.SetInParent()
    _apply(options, SOLVE_FIELDS, fields.solves)
    _apply(options, {"sense": "sense", "skip_incomplete": "skip_incomplete"}, fields.samples)
    return request


def with_retrain_options(
    options: RetrainOptions, job: job_spec_pb2.CostPrediction
) -> job_spec_pb2.CostPrediction:
    """Fills in a job that trains its initial model again, but for its files."""
    _check_keys(options, RetrainOptions)
    job.retrain = True
    _apply(options, {"skip_incomplete": "skip_incomplete"}, job.table_options)
    _apply(options, {"max_time": "max_seconds"}, job.training)
    return job


def saved_as(options: TableFormat, *, is_data: bool) -> FileSource:
    """How the data, or the cost map, was saved."""
    file = FileSource()
    keys = ("encoding", "decimal_mark", *(["sheet"] if is_data else []))
    _apply(options, {key: key for key in keys}, file)
    return file


def spec_of(options: JobOptions) -> job_spec_pb2.JobSpec:
    """All but the files."""
    _check_keys(options, JobOptions)
    spec = job_spec_pb2.JobSpec()
    _merge(options.get("spec", {}), spec)
    _apply(options, {"name": "name", "seed": "seed"}, spec)
    job = spec.cost_prediction
    _apply(options, CHOICE_FIELDS, job)
    with_known_costs(options.get("known_costs"), job.models)
    _apply(options, {"sense": "sense", "recourse": "recourse"}, job.models)
    _apply(options, TABLE_FIELDS, job.table_options)
    _apply_pairs(options, job)
    _apply_risk(options, job)
    _apply_delays(options, job.table_options)
    _apply(options, {"folds": "folds", "period": "period"}, job.backtest)
    _apply(options, TRAINING_FIELDS, job.training)
    _apply(options, SOLVE_FIELDS, job.training.solves)
    _apply(options, SOLVE_FIELDS, job.evaluation.solves)
    if job.evaluation.HasField("decisions"):
        _apply(options, SOLVE_FIELDS, job.evaluation.decisions)
    return spec
