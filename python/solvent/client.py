"""Where a user of the package starts."""

import hashlib
import itertools
import os
import secrets
import sys
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from solvent import model_folder, solves
from solvent.access import FilePath
from solvent.answers import Plan
from solvent.connection import Connection
from solvent.errors import BadInput, warn, warn_of
from solvent.inputs import Data, Task, Tasks, send_data, send_file, send_table, send_tasks
from solvent.job import Job
from solvent.model import Model
from solvent.model_folder import MODEL_FILE
from solvent.modelling import as_program, is_program
from solvent.options import (
    JobOptions,
    RetrainOptions,
    SolveOptions,
    saved_as,
    spec_of,
    with_solve_options,
)
from solvent.oracles.oracle import Oracle
from solvent.private_trainer import PrivateTrainer
from solvent.program import Program
from solvent.progress import Progress
from solvent.v1 import job_pb2, job_spec_pb2, solve_pb2, trainer_service_pb2


class Client:
    """A connection to the trainer at `address`, or at SOLVENT_TRAINER. Threads may share it.

    With neither, it starts a private trainer, which solves on `threads` of its own or on `workers`.
    An `Oracle` then runs in as many local processes.
    The other arguments are those flags of `solvent`, and play no part with a private trainer.
    """

    def __init__(
        self,
        address: str | None = None,
        *,
        tls_ca: FilePath | None = None,
        tls_cert: FilePath | None = None,
        tls_key: FilePath | None = None,
        token_file: FilePath | None = None,
        reconnect_seconds: float = 300,
        threads: int | None = None,
        workers: Sequence[str] = (),
    ):
        workers = [workers] if isinstance(workers, str) else list(workers)
        if address and workers:
            raise BadInput(f"`workers` is for a private trainer; the one at {address} has its own")
        if not workers:
            address = address or os.environ.get("SOLVENT_TRAINER")
        if address:
            tls_files = (tls_ca, tls_key, tls_cert)
            self.connection = Connection(address, tls_files, token_file, reconnect_seconds)
        else:
            trainer = PrivateTrainer(threads, workers)
            self.connection = Connection(trainer, [None] * 3, None, reconnect_seconds)
        self._submitted: set[str] = set()
        self._reopen = partial(
            Client,
            address,
            tls_ca=tls_ca,
            tls_cert=tls_cert,
            tls_key=tls_key,
            token_file=token_file,
            reconnect_seconds=reconnect_seconds,
            threads=threads,
            workers=workers,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process, such as one of scikit-learn's, makes a connection of its own."""
        return self._reopen, ()

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A private trainer stops its jobs and ends."""
        self.connection.close()

    def train(
        self,
        task: Tasks | None = None,
        data: Data | None = None,
        *,
        progress: Progress = True,
        **options: Unpack[JobOptions],
    ) -> Model:
        """Submits a job and waits for its model. Of several tasks, the first is the base task."""
        return self._wait(self.submit(task, data, **options), progress)

    def retrain(
        self,
        model: Model | FilePath,
        data: Data,
        task: Tasks | None = None,
        *,
        progress: Progress = True,
        **options: Unpack[RetrainOptions],
    ) -> Model:
        """Trains a model again on the whole history, with the settings of its own job.

        If the new one decides clearly worse, this warns and returns the old one. Its
        `result.retraining` says which. Given a folder, it makes a new model the live one there.
        """
        if not isinstance(model, Model) and not Path(model).is_dir():
            raise BadInput(f"{model} is no folder; give the one that the model was saved in")
        live = model if isinstance(model, Model) else self.load(model)
        spec, own_names = live.spec_to_retrain(data, task, options)
        trained = self._wait(
            self._start(spec, own_names, live.oracle if task is None else task), progress
        )
        outcome = trained.result.retraining
        if outcome.replaced and not isinstance(model, Model):
            trained.save(model)
        if not outcome.replaced and (trainer := self.connection.private_trainer):
            trainer.note_saved(trained.job_id)
        if not outcome.replaced and outcome.HasField("comparison"):
            warn(outcome.summary)
        return trained

    def rollback(self, folder: FilePath) -> Model:
        """Makes the model before the one in a folder the live one there, and returns it."""
        model_folder.roll_back(Path(folder))
        return self.load(folder)

    def _wait(self, job: Job, progress: Progress) -> Model:
        try:
            return job.wait(progress)
        except KeyboardInterrupt as interrupt:
            if self.connection.private_trainer is None:
                interrupt.add_note(f"The job goes on; client.job({job.id!r}).wait() follows it.")
            else:
                job.cancel()
                interrupt.add_note("The job has stopped, and the same call goes on with it.")
            raise

    def backtest(
        self,
        task: Tasks | None = None,
        data: Data | None = None,
        *,
        progress: Progress = True,
        **options: Unpack[JobOptions],
    ) -> Model:
        """Trains at `folds` points in time, and tests on the period after each.

        It returns the last period's model, whose result, scores and report cover all the periods.
        """
        spec = dict(options.get("spec", {}))
        key = "costPrediction" if "costPrediction" in spec else "cost_prediction"
        spec[key] = {"backtest": {}, **spec.get(key, {})}
        options["spec"] = spec
        return self.train(task, data, progress=progress, **options)

    def submit(
        self, task: Tasks | None = None, data: Data | None = None, **options: Unpack[JobOptions]
    ) -> Job:
        """Returns once the trainer has accepted the job."""
        own_names: dict[str, str] = {}
        return self._start(self._spec(task, data, options, own_names), own_names, task)

    def _start(
        self, spec: job_spec_pb2.JobSpec, own_names: dict[str, str], task: Tasks | None
    ) -> Job:
        if self.connection.private_trainer is None:
            accepted = self._submit(spec, secrets.token_hex(16))
        else:
            accepted = self._submit_or_resume(spec)
        warn_of(accepted.diagnostics)
        oracle = task if isinstance(task, Oracle) else None
        return Job(self.connection, accepted.id, own_names, accepted.diagnostics, oracle)

    def dry_run(
        self, task: Tasks | None = None, data: Data | None = None, **options: Unpack[JobOptions]
    ) -> Plan:
        """How a job would be understood, and how long it would take."""
        request = trainer_service_pb2.PlanJobRequest(spec=self._spec(task, data, options, {}))
        response = self.connection.call("PlanJob", request, trainer_service_pb2.PlanJobResponse)
        warn_of(response.plan.diagnostics)
        return Plan(response.plan, response.text)

    def job(self, job_id: str) -> Job:
        return Job(self.connection, job_id)

    def load(self, path: FilePath, oracle: Oracle | None = None) -> Model:
        """Uploads a model.pb, or the one in a folder. A private trainer needs any `oracle`."""
        return Model(self.connection, Path(path), oracle=oracle)

    def read_program(self, path: Task) -> Program:
        """The program in an LP or MPS file, or in a modelling tool's model."""
        if isinstance(path, str | os.PathLike):
            return solves.read_program(self.connection, send_file(self.connection, path))
        self.connection.host(path)
        return as_program(path)

    def programs_of(self, tasks: Task | Sequence[Task]) -> Program | list[Program]:
        """As `read_program`, for one task or for each of several. One that recurs is read once."""
        given: Any = tasks
        if (
            isinstance(given, str | os.PathLike)
            or is_program(given)
            or not isinstance(given, Iterable)
        ):
            return self.read_program(given)
        each = list(given)
        keys = [task if isinstance(task, str | os.PathLike) else id(task) for task in each]
        distinct = dict(zip(keys, each, strict=True))
        # Samples of one oracle differ only in their data, so its function is copied once.
        oracles = {(t.name, id(t.solve)): t for t in each if isinstance(t, Oracle)}
        if len({name for name, _ in oracles}) < len(oracles):
            raise BadInput("two oracles have one name; give each its own `name`, or use with_data")
        for oracle in oracles.values():
            self.connection.host(oracle)
        read = {
            key: t if isinstance(t, Oracle) else self.read_program(t) for key, t in distinct.items()
        }
        return [read[key] for key in keys]

    def solve(
        self,
        program: Task | Sequence[Task],
        objectives: ArrayLike | None = None,
        *,
        incumbents: ArrayLike | None = None,
        relax: bool = False,
        **options: Unpack[SolveOptions],
    ) -> solves.Solutions:
        """Solves on the workers, once for each row of `objectives`.

        `program` is one for all the rows, or one for each. Without `objectives`, each program keeps
        its own. `incumbents` are points to start from, which count only where they are feasible.
        """
        message = with_solve_options(options, solve_pb2.SolveOptions(relax=relax))
        programs = self.programs_of(program)
        return solves.solve(self.connection, programs, objectives, incumbents, message)

    def _submit(self, spec: job_spec_pb2.JobSpec, key: str) -> job_pb2.Job:
        request = trainer_service_pb2.SubmitJobRequest(spec=spec, idempotency_key=key)
        return self.connection.call("SubmitJob", request, trainer_service_pb2.SubmitJobResponse).job

    def _submit_or_resume(self, spec: job_spec_pb2.JobSpec) -> job_pb2.Job:
        """The key comes from the spec, so a job that was stopped is found again, and goes on."""
        digest = hashlib.sha256(spec.SerializeToString(deterministic=True)).hexdigest()
        jobs = (self._submit(spec, f"{digest}-{copy}") for copy in itertools.count())
        stopped = (job_pb2.JOB_STATE_CANCELLED, job_pb2.JOB_STATE_FAILED)
        job = next(job for job in jobs if job.state in stopped or job.id not in self._submitted)
        self._submitted.add(job.id)
        if job.state in stopped:
            print(f"note: going on with job {job.id}, from its checkpoints", file=sys.stderr)
            self.job(job.id).resume()
        return job

    def _spec(
        self, task: Tasks | None, data: Data | None, options: JobOptions, own_names: dict[str, str]
    ) -> job_spec_pb2.JobSpec:
        connection = self.connection
        spec = spec_of(options)
        job = spec.cost_prediction
        if task is not None:
            job.models.ClearField("files")
            job.models.files.extend(send_tasks(connection, task, own_names))

        def variable_names() -> Sequence[str]:
            if not job.models.files:
                raise BadInput("without a task, arrays need cost_names")
            return solves.read_program(connection, job.models.files[0]).variable_names

        if data is not None:
            job.table.CopyFrom(
                send_data(connection, data, variable_names, saved_as(options, is_data=True))
            )
        if (cost_map := options.get("cost_map")) is not None:
            job.models.cost_map.CopyFrom(
                send_table(connection, "cost_map", cost_map, saved_as(options, is_data=False))
            )
        if (start := options.get("start_from")) is not None:
            model = self.load(start) if isinstance(start, str | os.PathLike) else start
            job.initial_model.CopyFrom(connection.upload(MODEL_FILE, model.to_bytes()))
        return spec
