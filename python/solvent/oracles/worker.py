"""The worker's side of solver_service.proto, for one oracle."""

import contextlib
import math
import queue
import secrets
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

import grpc

from solvent.errors import BadInput, printable
from solvent.oracles.function import CallError, Function, FunctionProcess
from solvent.v1 import solve_pb2
from solvent.v1.solve_pb2 import SolveResult
from solvent.v1.solver_service_pb2 import (
    SolveBatch,
    SolveBatchesRequest,
    SolveBatchesResponse,
    SolveItem,
    WorkerHello,
)

TRIES = 3
# A new process takes a while to import a solver, so a call that is no longer wanted may finish.
CANCELLED_SECONDS = 3


@dataclass
class _Batch:
    request: SolveBatch
    stream: "_Stream"
    cancelled_at: float = math.inf

    def cancel(self) -> None:
        self.cancelled_at = min(self.cancelled_at, time.monotonic())


class _Stream:
    def __init__(self) -> None:
        # None ends the stream.
        self.responses: queue.SimpleQueue[SolveBatchesResponse | None] = queue.SimpleQueue()
        self.open: dict[int, _Batch] = {}

    def close(self) -> None:
        for batch in list(self.open.values()):
            batch.cancel()
        self.responses.put(None)


class Worker:
    """Each of its processes takes one batch at a time."""

    def __init__(self, function: Function, processes: int):
        self._function = function
        self._processes = [FunctionProcess(function) for _ in range(processes)]
        try:
            for process in self._processes:
                process.load()
        except BaseException as error:
            self.close()
            if isinstance(error, CallError):
                raise BadInput(f"the oracle {function.name!r} {error.what}") from None
            raise
        self._hello = WorkerHello(
            worker_id=secrets.token_hex(8), capacity=processes, oracle=function.name
        )
        self._batches: queue.SimpleQueue[_Batch] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._streams: set[_Stream] = set()
        self.is_draining = False
        for process in self._processes:
            threading.Thread(target=self._work, args=[process], daemon=True).start()

    def solve_batches(
        self, requests: Iterator[SolveBatchesRequest], context: grpc.ServicerContext
    ) -> Iterator[SolveBatchesResponse]:
        stream = _Stream()
        with self._changed:
            if self.is_draining:
                context.abort(grpc.StatusCode.UNAVAILABLE, "the worker is stopping")
            self._streams.add(stream)
        threading.Thread(target=self._read, args=[requests, stream], daemon=True).start()
        try:
            yield SolveBatchesResponse(hello=self._hello)
            yield from iter(stream.responses.get, None)
        finally:
            with self._changed:
                self._streams.remove(stream)
                self._changed.notify_all()

    def drain(self, seconds: float) -> None:
        """Lets the trainers collect what is being solved, and send no more."""
        with self._changed:
            self.is_draining = True
            for stream in self._streams:
                stream.responses.put(SolveBatchesResponse(draining=True))
            self._changed.wait_for(lambda: not self._streams, seconds)

    def close(self) -> None:
        for process in self._processes:
            process.stop()

    def _read(self, requests: Iterator[SolveBatchesRequest], stream: _Stream) -> None:
        with contextlib.suppress(grpc.RpcError):
            for request in requests:
                if request.HasField("batch"):
                    batch = stream.open[request.batch.id] = _Batch(request.batch, stream)
                    self._batches.put(batch)
                elif unwanted := stream.open.get(request.cancel_batch_id):
                    unwanted.cancel()
        stream.close()

    def _work(self, process: FunctionProcess) -> None:
        while True:
            batch = self._batches.get()
            response = SolveBatchesResponse()
            response.result.id = batch.request.id
            for item in batch.request.items:
                start = time.monotonic()
                results = [
                    self._solve(process, batch, item, list(objective.coefficients))
                    for objective in item.objectives
                ]
                response.result.items.add(results=results, seconds=time.monotonic() - start)
            batch.stream.open.pop(batch.request.id, None)
            batch.stream.responses.put(response)

    def _solve(
        self, process: FunctionProcess, batch: _Batch, item: SolveItem, costs: list[float]
    ) -> SolveResult:
        def is_unwanted() -> bool:
            return time.monotonic() > batch.cancelled_at + CANCELLED_SECONDS

        def failure(what: str) -> SolveResult:
            detail = printable(f"the oracle {self._function.name!r} {what}")
            return SolveResult(status=solve_pb2.SOLVE_STATUS_FAILED, detail=detail)

        if item.milp.oracle.signature != self._function.signature:
            return failure("has other variables, data or sense on its worker than in the task")
        tries = 0
        while batch.cancelled_at == math.inf:
            try:
                if not process.load(is_unwanted):
                    break
                end = time.monotonic() + (item.options.time_limit_seconds or math.inf)
                values = process.call(
                    costs,
                    list(item.milp.row_lower),
                    lambda: is_unwanted() or time.monotonic() > end,  # noqa: B023
                )
            except CallError as error:
                if error.is_final or (tries := tries + 1) == TRIES:
                    return failure(_with_circumstances(error, costs))
                continue
            if values is not None:
                return SolveResult(status=solve_pb2.SOLVE_STATUS_OPTIMAL, values=values)
            if batch.cancelled_at == math.inf:
                return SolveResult(status=solve_pb2.SOLVE_STATUS_LIMIT, limit=solve_pb2.LIMIT_TIME)
        return SolveResult(status=solve_pb2.SOLVE_STATUS_LIMIT, limit=solve_pb2.LIMIT_CANCELLED)


def _with_circumstances(error: CallError, costs: list[float]) -> str:
    text = error.what if error.is_final else f"{error.what}, in the last of {TRIES} tries"
    text += f". The costs were from {min(costs, default=0):.6g} to {max(costs, default=0):.6g}"
    if min(costs, default=0) < 0:
        text += "; training asks about negative ones even where the true ones never are"
    return text
