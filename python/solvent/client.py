"""Where a user of the package starts."""

import os
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Self, Unpack

from numpy.typing import ArrayLike

from solvent import solves
from solvent.connection import BadInput, Connection, FilePath
from solvent.inputs import Data, Tasks, send_data, send_file, send_table, send_tasks
from solvent.job import Job, Progress
from solvent.model import MODEL_FILE, Model
from solvent.options import JobOptions, SolveOptions, saved_as, spec_of, with_solve_options
from solvent.program import Program
from solvent.v1 import decisions_pb2, job_spec_pb2, solve_pb2, trainer_service_pb2


class Client:
    """A connection to the trainer at `address`, or at SOLVENT_TRAINER. Threads may share it.

    The other arguments are those flags of `solvent`.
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
    ):
        address = address or os.environ.get("SOLVENT_TRAINER")
        if not address:
            raise BadInput("give the trainer's HOST:PORT, or set SOLVENT_TRAINER")
        self._connection = Connection(
            address, (tls_ca, tls_key, tls_cert), token_file, reconnect_seconds
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def train(
        self,
        task: Tasks | None = None,
        data: Data | None = None,
        *,
        progress: Progress = True,
        **options: Unpack[JobOptions],
    ) -> Model:
        """Submits a job and waits for its model. Of several tasks, the first is the base task."""
        return self.submit(task, data, **options).wait(progress)

    def submit(
        self, task: Tasks | None = None, data: Data | None = None, **options: Unpack[JobOptions]
    ) -> Job:
        """Returns once the trainer has accepted the job."""
        request = trainer_service_pb2.SubmitJobRequest(
            spec=self._spec(task, data, options), idempotency_key=secrets.token_hex(16)
        )
        response = self._connection.call(
            "SubmitJob", request, trainer_service_pb2.SubmitJobResponse
        )
        return self.job(response.job.id)

    def dry_run(
        self, task: Tasks | None = None, data: Data | None = None, **options: Unpack[JobOptions]
    ) -> decisions_pb2.JobPlan:
        """How a job would be understood, and how long it would take."""
        request = trainer_service_pb2.PlanJobRequest(spec=self._spec(task, data, options))
        return self._connection.call("PlanJob", request, trainer_service_pb2.PlanJobResponse).plan

    def job(self, job_id: str) -> Job:
        return Job(self._connection, job_id)

    def load(self, path: FilePath) -> Model:
        """Uploads a model.pb, or the one in a folder."""
        return Model(self._connection, Path(path))

    def read_program(self, path: FilePath) -> Program:
        """The program in an LP or MPS file."""
        return solves.read_program(self._connection, send_file(self._connection, path))

    def solve(
        self,
        program: Program | Sequence[Program],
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
        return solves.solve(self._connection, program, objectives, incumbents, message)

    def _spec(
        self, task: Tasks | None, data: Data | None, options: JobOptions
    ) -> job_spec_pb2.JobSpec:
        connection = self._connection
        spec = spec_of(options)
        job = spec.cost_prediction
        if task is not None:
            job.models.ClearField("files")
            job.models.files.extend(send_tasks(connection, task))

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
                send_table(connection, "cost_map.csv", cost_map, saved_as(options, is_data=False))
            )
        if (start := options.get("start_from")) is not None:
            model = start if isinstance(start, Model) else self.load(start)
            job.initial_model.CopyFrom(connection.upload(MODEL_FILE, model.to_bytes()))
        return spec
