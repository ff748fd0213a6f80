"""Showing how far a job has come, on a terminal or in a notebook."""

import html
import sys
import time
from collections.abc import Callable
from typing import Any, TypeAlias

from solvent.errors import printable
from solvent.v1 import diagnostic_pb2, job_pb2
from solvent.wording import in_arguments

# True shows notes and progress; a function is given each change of the job.
Progress: TypeAlias = bool | Callable[[job_pb2.Job], object]


def default_display() -> Callable[[job_pb2.Job], None]:
    # A notebook has imported IPython already, and its shell has a kernel.
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return _NotebookBar() if hasattr(shell, "kernel") else _ProgressPrinter()


def _plain_notes(job: job_pb2.Job) -> list[str]:
    """Leaves out the warnings, which become Python's own."""
    plain = (one for one in job.diagnostics if one.severity != diagnostic_pb2.SEVERITY_WARNING)
    return [printable(in_arguments(one.text)) for one in plain]


def _stage_of(job: job_pb2.Job) -> str:
    state = job_pb2.JobState.Name(job.state).removeprefix("JOB_STATE_").lower()
    if state != "running":
        return state
    if job.progress.waiting_for_workers:
        return "waiting for workers"
    return printable(job.progress.stage) or state


def _share_done(job: job_pb2.Job) -> float:
    if job.state == job_pb2.JOB_STATE_SUCCEEDED:
        return 1
    return job.progress.steps_done / max(job.progress.steps, 1)


def _describe(job: job_pb2.Job) -> str:
    progress, line = job.progress, _stage_of(job)
    if job.state == job_pb2.JOB_STATE_RUNNING:
        if progress.solves:
            line += f", {progress.solves_done}/{max(progress.solves, progress.solves_done)} solves"
        if progress.HasField("seconds_left"):
            line += f", up to {progress.seconds_left:.0f} s left"
    if progress.last_epoch.HasField("validation_absolute_regret"):
        epoch = progress.last_epoch
        line += f", epoch {epoch.epoch}, validation regret {epoch.validation_absolute_regret:.4g}"
    return line


class _ProgressPrinter:
    """A line on standard error for each note, stage and tenth of the training, and one a minute."""

    # The trainer is heard from every ten seconds, which keeps the gap under a minute.
    _LONGEST_SILENCE = 45

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._last_line = clock()
        self._notes_shown = 0
        self._milestone: tuple[int, str] | None = None

    def __call__(self, job: job_pb2.Job) -> None:
        notes = _plain_notes(job)
        for note in notes[self._notes_shown :]:
            print("note:", note, file=sys.stderr)
        self._notes_shown = len(notes)
        tenths = int(10 * _share_done(job))
        is_overdue = self._clock() - self._last_line >= self._LONGEST_SILENCE
        if is_overdue or (tenths, _stage_of(job)) != self._milestone:
            self._last_line = self._clock()
            self._milestone = (tenths, _stage_of(job))
            print(f"job {job.id} [{'#' * tenths:.<10}] {_describe(job)}", file=sys.stderr)


class _NotebookBar:
    """One output that is updated in place. It is plain HTML, so it needs no widget extension."""

    def __init__(self) -> None:
        self._handle: Any = None

    def __call__(self, job: job_pb2.Job) -> None:
        line = f"job {printable(job.id)}: {_describe(job)}"
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in _plain_notes(job))
        page = (
            f'<progress value="{_share_done(job):.3f}"></progress> {html.escape(line)}'
            f"<details open><summary>Notes on the input</summary><ul>{notes}</ul></details>"
        )
        bundle = {"text/html": page, "text/plain": line}
        if self._handle is None:
            display = sys.modules["IPython"].display.display
            self._handle = display(bundle, raw=True, display_id=True)
        else:
            self._handle.update(bundle, raw=True)
