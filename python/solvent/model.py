"""Trained models, and their decisions."""

import itertools
import math
import shutil
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from solvent.connection import Connection, FilePath
from solvent.inputs import Data, Table, Tasks, send_data, send_table, send_tasks
from solvent.options import (
    KnownCosts,
    SampleOptions,
    saved_as,
    with_known_costs,
    with_sample_options,
)
from solvent.solves import read_program, status_of
from solvent.v1 import decisions_pb2, history_pb2, job_pb2, stored_model_pb2, trainer_service_pb2

MODEL_FILE = "model.pb"
# What `solvent train --out` writes beside it.
MODEL_PAPERS = ("report.html", "result.json")


@dataclass(frozen=True)
class Decision:
    # The sample's id columns.
    ids: dict[str, str]
    # "OPTIMAL", "INFEASIBLE", "UNBOUNDED" or "LIMIT".
    status: str
    # Under `costs`. None, with no `values`, where there is no feasible point.
    objective: float | None
    # What the decision is optimal for. After decision-focused training these are not forecasts.
    costs: dict[str, float]
    values: dict[str, float]
    # Under the forecast of the model's plain regression. None if it has none, or with no `values`.
    expected_objective: float | None = None
    # What is unusual about the sample, such as a feature outside its training range.
    notes: tuple[str, ...] = ()


class Decisions(list[Decision]):
    """In the order of their samples. `notes` say how the input was understood."""

    def __init__(self, responses: Iterator[trainer_service_pb2.PredictResponse]):
        self.notes: list[str] = []
        id_columns: list[str] = []
        cost_names: list[str] = []
        variable_names: list[str] = []
        for response in responses:
            self.notes += response.notes
            id_columns += response.id_columns
            for decision in response.decisions:
                cost_names = list(decision.cost_names) or cost_names
                variable_names = list(decision.variable_names) or variable_names
                result = decision.result
                self.append(
                    Decision(
                        ids=dict(zip(id_columns, decision.ids, strict=True)),
                        status=status_of(result),
                        objective=result.objective if result.values else None,
                        costs=dict(zip(cost_names, decision.costs, strict=True)),
                        values=dict(zip(variable_names, result.values, strict=False)),
                        expected_objective=decision.expected_objective
                        if decision.HasField("expected_objective")
                        else None,
                        notes=tuple(decision.notes),
                    )
                )

    @property
    def variable_names(self) -> list[str]:
        """Of all the samples that have a decision."""
        return list({name: None for decision in self for name in decision.values})

    def to_numpy(self) -> NDArray[np.float64]:
        """[samples, variables], with NaN where a sample has no value."""
        names = self.variable_names
        return np.array([[one.values.get(name, np.nan) for name in names] for one in self])

    def to_frame(self) -> Any:
        """The same as a pandas frame, indexed by the id columns."""
        import pandas

        ids = pandas.DataFrame([decision.ids for decision in self])
        index = ids.set_index(list(ids)).index if ids.size else None
        return pandas.DataFrame(self.to_numpy(), index=index, columns=self.variable_names)


def _set_model_aside(folder: Path) -> None:
    places = (folder / "earlier" / str(number) for number in itertools.count(1))
    aside = next(place for place in places if not place.exists())
    aside.mkdir(parents=True)
    for name in (MODEL_FILE, *MODEL_PAPERS):
        if (folder / name).exists():
            shutil.move(folder / name, aside / name)


class Model:
    """A trained model on a trainer. `Client.train`, `Job.wait` and `Client.load` make one."""

    def __init__(self, connection: Connection, origin: job_pb2.Job | Path):
        self._connection = connection
        self._job = None if isinstance(origin, Path) else origin
        self._bytes: bytes | None = None
        if isinstance(origin, Path):
            path = origin / MODEL_FILE if origin.is_dir() else origin
            self._bytes = path.read_bytes()
            file = connection.upload(str(path), self._bytes)
            self._source = decisions_pb2.ModelSource(file=file)
        else:
            self._source = decisions_pb2.ModelSource(job_id=origin.id)

    @property
    def job_id(self) -> str:
        """Empty for a model that was loaded from a file."""
        return self._source.job_id

    @property
    def result(self) -> job_pb2.JobResult:
        """What its job found on the test samples."""
        if self._job is None:
            raise AttributeError("a model from a file has no result; evaluate() scores it")
        return self._job.result

    def predict(
        self,
        data: Data,
        task: Tasks | None = None,
        *,
        cost_map: Table | None = None,
        known_costs: KnownCosts | None = None,
        allow_extrapolation: bool = False,
        **options: Unpack[SampleOptions],
    ) -> Decisions:
        """Decides new samples, on the model's base task unless `task` gives another."""
        request = trainer_service_pb2.PredictRequest(
            model=self._source,
            samples=with_known_costs(known_costs, self._samples(data, task, cost_map, options)),
            allow_extrapolation=allow_extrapolation,
        )
        with_sample_options(options, request)
        return self._connection.stream(
            "Predict", request, trainer_service_pb2.PredictResponse, Decisions
        )

    def evaluate(
        self,
        data: Data,
        task: Tasks | None = None,
        *,
        cost_map: Table | None = None,
        known_costs: KnownCosts | None = None,
        **options: Unpack[SampleOptions],
    ) -> job_pb2.JobResult:
        """Scores samples whose costs are known. Those that it trained on are in `trained_on`."""
        request = trainer_service_pb2.EvaluateRequest(
            model=self._source,
            samples=with_known_costs(known_costs, self._samples(data, task, cost_map, options)),
        )
        with_sample_options(options, request)
        response = self._connection.call("Evaluate", request, trainer_service_pb2.EvaluateResponse)
        result = response.result
        if seen := result.trained_on.samples:
            text = f"the model was trained on {seen} of the {seen + response.samples} samples"
            warnings.warn(f"{text}, which are scored apart in `trained_on`", stacklevel=2)
        if response.samples == 0:
            # An absent number would read as zero, which is a perfect score.
            for field in result.regrets.DESCRIPTOR.fields:
                if field.type == field.TYPE_DOUBLE:
                    setattr(result.regrets, field.name, math.nan)
        return result

    def to_bytes(self) -> bytes:
        """The contents of model.pb."""
        if self._bytes is None:
            self._bytes = self._connection.download(self.job_id, MODEL_FILE)
        return self._bytes

    def save(self, folder: FilePath) -> None:
        """Writes the model, and its job's report, for `Client.load` and `solvent predict`.

        Another model that is in the folder moves to its earlier/1, earlier/2 and so on.
        """
        folder = Path(folder)
        files = {MODEL_FILE: self.to_bytes()}
        for name in set(self._job.files if self._job else []) - {MODEL_FILE}:
            # The trainer does not get to choose a place outside the folder.
            files[Path(name).name] = self._connection.download(self.job_id, name)
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / MODEL_FILE).exists() and (folder / MODEL_FILE).read_bytes() != self.to_bytes():
            _set_model_aside(folder)
        for name, contents in files.items():
            (folder / name).write_bytes(contents)

    def _samples(
        self, data: Data, task: Tasks | None, cost_map: Table | None, options: SampleOptions
    ) -> history_pb2.NewSamples:
        files = [] if task is None else send_tasks(self._connection, task)

        def variable_names() -> Sequence[str]:
            if files:
                return read_program(self._connection, files[0]).variable_names
            stored = stored_model_pb2.StoredModel.FromString(self.to_bytes())
            return list(stored.base_task.milp.variable_names)

        table = send_data(self._connection, data, variable_names, saved_as(options, is_data=True))
        samples = history_pb2.NewSamples(table=table, models=files)
        if cost_map is not None:
            samples.cost_map.CopyFrom(
                send_table(
                    self._connection, "cost_map.csv", cost_map, saved_as(options, is_data=False)
                )
            )
        return samples
