"""The client's side of ComputeLosses. The trainer computes every value and gradient."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvent.calls import Call
from solvent.client import Client
from solvent.errors import SolventError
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


@dataclass
class _OpenStream:
    call: Call[ComputeLossesResponse]
    task_numbers: dict[bytes, int] = field(default_factory=dict)
    task_bytes: int = 0


class LossStream:
    """It opens again after an error or a restart of the trainer. Threads may share it."""

    def __init__(self, client: Client, setup: LossSetup):
        self._client = client
        self._setup = setup
        self._lock = threading.RLock()
        self._idle: _OpenStream | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._client, self._setup)

    def compute(
        self, tasks: Sequence[KeyedTask], batch: ComputeLossesRequest
    ) -> ComputeLossesResponse:
        """`tasks` has one for each sample. `batch` is the request, but for its setup and tasks."""
        # Before the lock, which a thread that did not survive a fork may hold.
        self._client.connection.check_process()
        with self._lock:
            return self._client.connection.retrying(lambda: self._ask(tasks, batch))

    def _ask(
        self, tasks: Sequence[KeyedTask], batch: ComputeLossesRequest
    ) -> ComputeLossesResponse:
        for name in ("setup", "new_tasks", "tasks"):
            batch.ClearField(name)
        # The stream is put back only once it has answered. So wherever Ctrl-C strikes, the next
        # batch cannot be given this one's answer.
        stream, self._idle = self._idle, None
        if stream is None or stream.task_bytes > TASK_BYTES:
            stream = _OpenStream(self._client.connection.dialogue(METHOD, ComputeLossesResponse))
            batch.setup.CopyFrom(self._setup)
        try:
            for task in tasks:
                if task.digest not in stream.task_numbers:
                    stream.task_numbers[task.digest] = len(stream.task_numbers)
                    stream.task_bytes += task.size
                    batch.new_tasks.append(task.message)
            batch.tasks.extend([stream.task_numbers[task.digest] for task in tasks])
            stream.call.send(batch)
            response = stream.call.receive()
            if response is None:
                raise SolventError("the trainer ended a loss's stream without an answer")
        except BaseException:
            stream.call.close()
            raise
        self._idle = stream
        return response
