"""Trained models."""

import html
import io
import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

from solvent import decisions, model_folder, results
from solvent.access import FilePath
from solvent.answers import Evaluation
from solvent.connection import Connection
from solvent.decisions import Decisions
from solvent.errors import printable, warn, warn_of
from solvent.inputs import Data, Table, Tasks, send_data, send_table, send_tasks, with_date_named
from solvent.model_folder import MODEL_FILE, REPORT_FILE, RESULT_FILE, TESTED_FILE
from solvent.options import (
    KnownCosts,
    RetrainOptions,
    SampleOptions,
    TableFormat,
    saved_as,
    with_known_costs,
    with_retrain_options,
    with_sample_options,
)
from solvent.oracles.oracle import Oracle
from solvent.solves import read_program
from solvent.v1 import (
    decisions_pb2,
    earlier_model_pb2,
    history_pb2,
    job_pb2,
    job_spec_pb2,
    stored_model_pb2,
    trainer_service_pb2,
)
from solvent.wording import in_arguments


class Model:
    """A trained model on a trainer. `Client.train`, `Job.wait` and `Client.load` make one."""

    def __init__(
        self,
        connection: Connection,
        origin: job_pb2.Job | Path,
        own_names: Mapping[str, str] | None = None,
        oracle: Oracle | None = None,
    ):
        """`own_names` has the user's spelling of the names that the trainer knows otherwise."""
        self._connection = connection
        self._own_names = dict(own_names or {})
        # The function that solves its task, which no stored model holds.
        self.oracle = oracle
        # A loaded model's job has only a result and notes.
        self._job: job_pb2.Job | None = None
        self._files: dict[str, bytes] = {}
        if isinstance(origin, Path):
            self._load(origin / MODEL_FILE if origin.is_dir() else origin)
            return
        self._job = origin
        self._source = decisions_pb2.ModelSource(job_id=origin.id)
        if connection.private_trainer is not None:
            # That trainer ends with its client, and the model can still be saved and shown then.
            self._all_files()

    def _load(self, path: Path) -> None:
        self._files[MODEL_FILE] = model = path.read_bytes()
        self._source = decisions_pb2.ModelSource(file=self._connection.upload(str(path), model))
        result = path.parent / RESULT_FILE
        beside = (result, path.parent / REPORT_FILE, path.parent / TESTED_FILE)
        found = results.read_result_json(result.read_bytes(), model) if result.is_file() else None
        if found is not None:
            self._job, self._own_names = found
            self._files |= {p.name: p.read_bytes() for p in beside if p.is_file()}

    @property
    def job_id(self) -> str:
        """Empty for a model that was loaded from a file."""
        return self._source.job_id

    @property
    def result(self) -> job_pb2.JobResult:
        """What its job found on the test samples."""
        if self._job is None:
            raise AttributeError(f"this model has no {RESULT_FILE} beside it; evaluate() scores it")
        return self._job.result

    @property
    def notes(self) -> list[str]:
        """How its job understood the task and the data."""
        return list(map(in_arguments, self._job.notes)) if self._job else []

    @property
    def verdict(self) -> str:
        """How it did against the baselines, in a few sentences."""
        return results.verdict_of(self.result)

    @property
    def report(self) -> str:
        """Its job's report, as a page of HTML. Empty if it was loaded without one."""
        return self._all_files().get(REPORT_FILE, b"").decode(errors="replace")

    def scores(self) -> Any:
        """A pandas frame of its scores and the baselines' on the test samples."""
        return results.scores(self.result)

    def tested(self) -> Any:
        """A pandas frame of each test sample's outcome, state and decision."""
        import pandas

        if (table := self._all_files().get(TESTED_FILE)) is None:
            raise AttributeError(f"this model has no {TESTED_FILE}")
        return pandas.read_csv(io.BytesIO(table)).rename(columns=self._own_names)

    def folds(self) -> Any:
        """A pandas frame of a backtest's periods, with what each chose and what it gained."""
        return results.folds(self.result)

    def candidates(self) -> Any:
        """A pandas frame of the models that its job tried."""
        return results.candidates(self.result)

    def importances(self) -> Any:
        """A pandas series of how much its mean regret rises when each feature is shuffled."""
        return results.importances(self.result)

    def __repr__(self) -> str:
        title = f"Model of job {self.job_id}" if self.job_id else "Model from a file"
        lines = [title, *(self.verdict.splitlines() if self._job else [])]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        title, *verdict = map(html.escape, repr(self).splitlines())
        page = f"<p><b>{title}</b></p>" + "".join(f"<p>{line}</p>" for line in verdict)
        if report := self.report:
            # In a frame of its own, the report can neither restyle the notebook nor run a script.
            page += (
                f'<details open><summary>Report</summary><iframe sandbox="" title="Report" '
                f'srcdoc="{html.escape(report)}" style="width: 100%; height: 32em; border: 0">'
                "</iframe></details>"
            )
        return page

    def predict(
        self,
        data: Data,
        task: Tasks | None = None,
        *,
        cost_map: Table | None = None,
        known_costs: KnownCosts | None = None,
        history: Table | None = None,
        allow_extrapolation: bool = False,
        explain: bool = False,
        **options: Unpack[SampleOptions],
    ) -> Decisions:
        """Decides new samples, on the model's base task unless `task` gives another.

        `history` has the recent samples with their costs, for a model that was trained with `lags`.
        A sample whose input looks broken is "REFUSED" and warned of, unless `allow_extrapolation`.
        """
        own_names = dict(self._own_names)
        samples = self._samples(data, task, cost_map, history, options, own_names)
        request = trainer_service_pb2.PredictRequest(
            model=self._source,
            samples=with_known_costs(known_costs, samples),
            allow_extrapolation=allow_extrapolation,
            explain=explain,
        )
        with_sample_options(options, request)
        collect = partial(Decisions, own_names=own_names)
        decided = self._connection.stream(
            "Predict", request, trainer_service_pb2.PredictResponse, collect
        )
        decisions.warn_about(decided)
        return decided

    def evaluate(
        self,
        data: Data,
        task: Tasks | None = None,
        *,
        cost_map: Table | None = None,
        known_costs: KnownCosts | None = None,
        history: Table | None = None,
        **options: Unpack[SampleOptions],
    ) -> Evaluation:
        """Scores samples whose outcomes are known, and warns if the model is `stale` on them.

        Those that it trained on are in `trained_on`.
        """
        samples = self._samples(data, task, cost_map, history, options, {})
        request = trainer_service_pb2.EvaluateRequest(
            model=self._source, samples=with_known_costs(known_costs, samples)
        )
        with_sample_options(options, request)
        response = self._connection.call("Evaluate", request, trainer_service_pb2.EvaluateResponse)
        result = response.result
        warn_of(response.diagnostics)
        results.warn_about(result)
        if result.stale:
            warn(result.staleness.summary)
        if beyond := sum(task.beyond_training for task in result.task_distances):
            warn(f"{beyond} of {len(result.task_distances)} tasks are unlike the training tasks")
        if seen := result.trained_on.samples:
            text = f"the model was trained on {seen} of the {seen + response.samples} samples"
            warn(f"{text}, which are scored apart in `trained_on`")
        if response.samples == 0:
            # An absent number would read as zero, which is a perfect score.
            for field in result.regrets.DESCRIPTOR.fields:
                if field.type == field.TYPE_DOUBLE:
                    setattr(result.regrets, field.name, math.nan)
        return Evaluation(result, response.text)

    def spec_to_retrain(
        self, data: Data, task: Tasks | None, options: RetrainOptions
    ) -> tuple[job_spec_pb2.JobSpec, dict[str, str]]:
        """What `Client.retrain` submits, and the user's spelling of the names in it."""
        spec = job_spec_pb2.JobSpec()
        job = with_retrain_options(options, spec.cost_prediction)
        own_names = dict(self._own_names)
        samples = self._samples(data, task, options.get("cost_map"), None, options, own_names)
        job.table.CopyFrom(samples.table)
        job.models.files.extend(samples.models)
        if samples.HasField("cost_map"):
            job.models.cost_map.CopyFrom(samples.cost_map)
        job.initial_model.CopyFrom(self._connection.upload(MODEL_FILE, self.to_bytes()))
        return spec, own_names

    def to_bytes(self) -> bytes:
        """The contents of model.pb."""
        if MODEL_FILE not in self._files:
            self._files[MODEL_FILE] = self._connection.download(self.job_id, MODEL_FILE)
        return self._files[MODEL_FILE]

    def save(self, folder: FilePath) -> None:
        """Writes the model, its report and its result, for `Client.load` and `solvent predict`.

        Another model that is in the folder moves to its earlier/1, earlier/2 and so on. The
        change takes one step, so a `predict` at that moment sees the old model or the new.
        """
        model_folder.install(self._all_files(), Path(folder))
        if self.job_id and (trainer := self._connection.private_trainer):
            trainer.note_saved(self.job_id)

    def _all_files(self) -> dict[str, bytes]:
        if self._job is not None and self.job_id:
            for name in self._job.files:
                # The trainer does not get to choose a place outside a folder.
                if Path(name).name not in self._files:
                    self._files[Path(name).name] = self._connection.download(self.job_id, name)
            self._files[RESULT_FILE] = results.result_json(self._job, self._own_names)
        return self._files

    @cached_property
    def _inputs(self) -> stored_model_pb2.Inputs | earlier_model_pb2.EarlierModel:
        stored = stored_model_pb2.StoredModel.FromString(self.to_bytes())
        if stored.HasField("inputs"):
            return stored.inputs
        return earlier_model_pb2.EarlierModel.FromString(self.to_bytes())

    def _samples(
        self,
        data: Data,
        task: Tasks | None,
        cost_map: Table | None,
        history: Table | None,
        options: TableFormat,
        own_names: dict[str, str],
    ) -> history_pb2.NewSamples:
        if task is None:
            self._connection.host(self.oracle)
        files = [] if task is None else send_tasks(self._connection, task, own_names)

        def variable_names() -> Sequence[str]:
            if files:
                return read_program(self._connection, files[0]).variable_names
            return list(self._inputs.base_task.milp.variable_names)

        def date_columns() -> list[str]:
            columns = self._inputs.schema.columns
            return [one.name for one in columns if one.kind == history_pb2.COLUMN_KIND_DATE]

        data = with_date_named(data, date_columns)
        table = send_data(self._connection, data, variable_names, saved_as(options, is_data=True))
        samples = history_pb2.NewSamples(table=table, models=files)
        if cost_map is not None:
            samples.cost_map.CopyFrom(
                send_table(self._connection, "cost_map", cost_map, saved_as(options, is_data=False))
            )
        if history is not None:
            recent: Any = with_date_named(history, date_columns)
            saved = saved_as(options, is_data=False)
            samples.history.CopyFrom(send_table(self._connection, "history", recent, saved))
        return samples
