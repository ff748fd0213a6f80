"""Jobs on a trainer."""

import sys
from collections.abc import Iterable, Iterator, Mapping

from solvent import results
from solvent.connection import Connection, error_of
from solvent.errors import SolventError, printable, warn_of
from solvent.model import Model
from solvent.oracles.oracle import Oracle
from solvent.progress import Progress, default_display
from solvent.v1 import diagnostic_pb2, job_pb2, trainer_service_pb2


class Job:
    """A submitted job. Unless its trainer is private, it goes on when this process ends."""

    def __init__(
        self,
        connection: Connection,
        job_id: str,
        own_names: Mapping[str, str] | None = None,
        known: Iterable[diagnostic_pb2.Diagnostic] = (),
        oracle: Oracle | None = None,
    ):
        """`own_names` and `oracle` are for its model. The user has been warned of `known`."""
        self._connection = connection
        self._own_names = own_names
        self._oracle = oracle
        self._known = list(known)
        self.id = job_id

    def __repr__(self) -> str:
        return f"<Job {self.id}>"

    def get(self) -> job_pb2.Job:
        """Its state, progress and notes, as they stand."""
        request = trainer_service_pb2.GetJobRequest(job_id=self.id)
        return self._connection.call("GetJob", request, trainer_service_pb2.GetJobResponse).job

    def wait(self, progress: Progress = True) -> Model:
        """Raises SolventError if the job fails or is cancelled."""
        show = default_display() if progress is True else progress
        request = trainer_service_pb2.WatchJobRequest(job_id=self.id)

        def follow(changes: Iterator[trainer_service_pb2.WatchJobResponse]) -> job_pb2.Job:
            for change in changes:
                if show:
                    show(change.job)
            return change.job

        job = self._connection.stream(
            "WatchJob", request, trainer_service_pb2.WatchJobResponse, follow
        )
        if job.state == job_pb2.JOB_STATE_CANCELLED:
            raise SolventError(f"job {self.id} was cancelled", "CANCELLED")
        if job.HasField("error"):
            raise error_of(job.error.code, f"job {self.id} failed: {job.error.message}")
        model = Model(self._connection, job, self._own_names, self._oracle)
        if progress is True and (trainer := self._connection.private_trainer):
            folder = printable(trainer.model_folder(self.id))
            print(f"note: unless you save it, the model will be kept in {folder}", file=sys.stderr)
        warn_of(one for one in job.diagnostics if one not in self._known)
        results.warn_about(job.result)
        return model

    def cancel(self) -> None:
        request = trainer_service_pb2.CancelJobRequest(job_id=self.id)
        self._connection.call("CancelJob", request, trainer_service_pb2.CancelJobResponse)

    def resume(self) -> None:
        request = trainer_service_pb2.ResumeJobRequest(job_id=self.id)
        self._connection.call("ResumeJob", request, trainer_service_pb2.ResumeJobResponse)

    def delete(self) -> None:
        request = trainer_service_pb2.DeleteJobRequest(job_id=self.id)
        self._connection.call("DeleteJob", request, trainer_service_pb2.DeleteJobResponse)
