"""The client's side of ComputeLosses. The trainer computes every value and gradient."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvent.client import Client
from solvent.connection import Dialogue
from solvent.v1 import task_pb2
from solvent.v1.loss_service_pb2 import ComputeLossesRequest, ComputeLossesResponse, LossSetup

METHOD = "/solvent.v1.LossService/ComputeLosses"
# Once a stream holds this much of tasks, a new one takes its place. A trainer allows 1 GiB.
TASK_BYTES = 512 << 20


@dataclass(frozen=True)
class KeyedTask:
    """A task with a digest of its contents, so that a stream is sent each task once."""

    message: task_pb2.Task
    digest: bytes
    size: int

    @classmethod
    def of(cls, message: task_pb2.Task) -> "KeyedTask":
        serialized = message.SerializeToString()
        return cls(message, hashlib.sha256(serialized).digest(), len(serialized))


def as_doubles(array: NDArray[np.float64] | None) -> bytes:
    return b"" if array is None else array.astype("<f8", copy=False).tobytes()


class LossStream:
    """It opens again after an error or a restart of the trainer. Threads may share it."""

    def __init__(self, client: Client, setup: LossSetup):
        self._client = client
        self._setup = setup
        self._lock = threading.Lock()
        self._dialogue: Dialogue[ComputeLossesResponse] | None = None
        self._task_numbers: dict[bytes, int] = {}
        self._task_bytes = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._client, self._setup)

    def compute(
        self, tasks: Sequence[KeyedTask], batch: ComputeLossesRequest
    ) -> ComputeLossesResponse:
        """`tasks` has one for each sample. `batch` is the request, but for its setup and tasks."""
        with self._lock:
            return self._client.connection.retrying(lambda: self._ask(tasks, batch))

    def _ask(
        self, tasks: Sequence[KeyedTask], batch: ComputeLossesRequest
    ) -> ComputeLossesResponse:
        for field in ("setup", "new_tasks", "tasks"):
            batch.ClearField(field)
        if self._task_bytes > TASK_BYTES:
            self._close()
        try:
            if self._dialogue is None:
                self._dialogue = self._client.connection.dialogue(METHOD, ComputeLossesResponse)
                batch.setup.CopyFrom(self._setup)
            for task in tasks:
                if task.digest not in self._task_numbers:
                    self._task_numbers[task.digest] = len(self._task_numbers)
                    self._task_bytes += task.size
                    batch.new_tasks.append(task.message)
            batch.tasks.extend([self._task_numbers[task.digest] for task in tasks])
            return self._dialogue.ask(batch)
        except BaseException:
            # After Ctrl-C too, or the next batch would be given this one's answer.
            self._close()
            raise

    def _close(self) -> None:
        if self._dialogue is not None:
            self._dialogue.close()
        self._dialogue, self._task_numbers, self._task_bytes = None, {}, 0
