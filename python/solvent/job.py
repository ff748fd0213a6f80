"""Jobs on a trainer."""

import sys
from collections.abc import Callable, Iterator
from typing import TypeAlias

from solvent.connection import Connection, SolventError, error_of, printable
from solvent.model import Model
from solvent.v1 import job_pb2, trainer_service_pb2

# True prints notes and progress on standard error; a function is given each change of the job.
Progress: TypeAlias = bool | Callable[[job_pb2.Job], object]


class Job:
    """A submitted job. It goes on running when this process ends."""

    def __init__(self, connection: Connection, job_id: str):
        self._connection = connection
        self.id = job_id

    def get(self) -> job_pb2.Job:
        """Its state, progress and notes, as they stand."""
        request = trainer_service_pb2.GetJobRequest(job_id=self.id)
        return self._connection.call("GetJob", request, trainer_service_pb2.GetJobResponse).job

    def wait(self, progress: Progress = True) -> Model:
        """Raises SolventError if the job fails or is cancelled."""
        show = _ProgressPrinter() if progress is True else progress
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
        return Model(self._connection, job)

    def cancel(self) -> None:
        request = trainer_service_pb2.CancelJobRequest(job_id=self.id)
        self._connection.call("CancelJob", request, trainer_service_pb2.CancelJobResponse)

    def resume(self) -> None:
        request = trainer_service_pb2.ResumeJobRequest(job_id=self.id)
        self._connection.call("ResumeJob", request, trainer_service_pb2.ResumeJobResponse)

    def delete(self) -> None:
        request = trainer_service_pb2.DeleteJobRequest(job_id=self.id)
        self._connection.call("DeleteJob", request, trainer_service_pb2.DeleteJobResponse)


class _ProgressPrinter:
    """A line for each note, each stage and each tenth of the training."""

    def __init__(self) -> None:
        self._notes_shown = 0
        self._milestone: tuple[int, str] | None = None

    def __call__(self, job: job_pb2.Job) -> None:
        for note in job.notes[self._notes_shown :]:
            print("note:", printable(note), file=sys.stderr)
        self._notes_shown = len(job.notes)
        progress = job.progress
        state = job_pb2.JobState.Name(job.state).removeprefix("JOB_STATE_").lower()
        if state == "running":
            state = (
                "waiting for workers" if progress.waiting_for_workers else progress.stage or state
            )
        tenths = 10 * progress.steps_done // max(progress.steps, 1)
        if (tenths, state) == self._milestone:
            return
        self._milestone = (tenths, state)
        line = f"job {job.id} [{'#' * tenths:.<10}] {printable(state)}"
        if progress.solves:
            line += f", {progress.solves_done}/{max(progress.solves, progress.solves_done)} solves"
        if progress.HasField("seconds_left"):
            line += f", up to {progress.seconds_left:.0f} s left"
        if progress.last_epoch.HasField("validation_absolute_regret"):
            epoch = progress.last_epoch
            regret = epoch.validation_absolute_regret
            line += f", epoch {epoch.epoch}, validation regret {regret:.4g}"
        print(line, file=sys.stderr)
