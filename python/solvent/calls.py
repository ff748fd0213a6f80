"""gRPC's calls, kept clear of the two things that make gRPC hang: Ctrl-C and a fork.

Python raises KeyboardInterrupt at any point of the main thread, and where that is inside gRPC, one
of its locks may stay held for good. So gRPC runs only on threads of its own here, and the caller
waits on a queue, which is safe to interrupt.
"""

import contextlib
import os
import queue
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

import grpc

from solvent.errors import SolventError

Response = TypeVar("Response")

FORK_MESSAGE = (
    "gRPC does not work in a process that was forked while a Client was open. Start the process "
    "with multiprocessing.get_context('spawn'), which can be given a Client or a Loss, or make "
    "the first Client after the fork"
)
FORK_PROBE_SECONDS = 10
CLOSE_SECONDS = 5
# The open channels of this process, and of those that it was forked from, by process id. gRPC's
# own state is one for the process, so this has to be too.
_open_channels: dict[int, set[object]] = {}


class CallFailed(Exception):
    """What gRPC's own error says. That one takes locks, so it must not reach the main thread."""

    def __init__(self, error: grpc.RpcError):
        super().__init__(error.details())
        self.code: grpc.StatusCode = error.code()
        self.metadata_keys = {key for key, _ in error.trailing_metadata() or ()}


class Call(Generic[Response]):
    """A call in progress. It is cancelled when it is closed or collected."""

    def __init__(self, start: Callable[[Iterator[Any]], Any], *, has_one_response: bool = False):
        """`start` is given the requests that `send` will get, and returns gRPC's call."""
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._responses: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._stop: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # The callback is no Python code, in which a Ctrl-C would be swallowed.
        watch = weakref.ref(self, self._stop.put)
        queues = (self._requests, self._responses, self._stop)
        _start_thread(_keep_call, start, has_one_response, *queues, watch)

    def send(self, request: Any) -> None:
        self._requests.put(request)

    def receive(self) -> Response | None:
        """None once the call has ended well."""
        response: Response | Exception | None = self._responses.get()
        if isinstance(response, Exception):
            raise response
        return response

    def close(self) -> None:
        self._stop.put(None)


class Channel:
    """gRPC's channel, which is closed when this object is closed or collected.

    After a fork it refuses every call. It does not refuse to be made: that happens as a pool's
    worker unpickles its task, and an error there leaves the pool waiting for good.
    """

    def __init__(self, make: Callable[[], grpc.Channel]):
        self._pid = os.getpid()
        self._channel: grpc.Channel | None = None
        self._stop: queue.SimpleQueue[Any] = queue.SimpleQueue()
        inherited = [ones for pid, ones in list(_open_channels.items()) if pid != self._pid]
        if any(inherited):
            return
        made: queue.SimpleQueue[Any] = queue.SimpleQueue()
        watch = weakref.ref(self, self._stop.put)
        self._keeper = _start_thread(_keep_channel, make, bool(inherited), made, self._stop, watch)
        with contextlib.suppress(queue.Empty):
            channel = made.get(timeout=FORK_PROBE_SECONDS if inherited else None)
            if isinstance(channel, Exception):
                raise channel
            self._channel = channel

    def get(self) -> grpc.Channel:
        """Use it only in the `start` of a Call."""
        if self._channel is None or self._pid != os.getpid():
            raise SolventError(FORK_MESSAGE, "FAILED_PRECONDITION")
        return self._channel

    def close(self) -> None:
        self._stop.put(None)
        if self._channel is not None and self._pid == os.getpid():
            # The collector may run this on a thread of gRPC's that the closing waits for.
            self._keeper.join(CLOSE_SECONDS)


def _keep_channel(
    make: Callable[[], grpc.Channel],
    is_forked: bool,
    made: queue.SimpleQueue[Any],
    stop: queue.SimpleQueue[Any],
    _watch: object,
) -> None:
    """A forked process has no copy of this thread, and so never lets go of the channel.

    If it did, gRPC would close the connection that it shares with its parent.
    """
    own = _open_channels.setdefault(os.getpid(), set())
    own.add(stop)
    try:
        with make() as channel:
            if is_forked:
                # The parent had closed its channels. Any answer shows that gRPC has got over them.
                with contextlib.suppress(grpc.RpcError):
                    channel.unary_unary("/grpc.health.v1.Health/Check")(b"")
            made.put(channel)
            stop.get()
    except Exception as error:
        made.put(error)
    own.remove(stop)


def _start_thread(function: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, name="solvent", daemon=True)
    thread.start()
    return thread


def _keep_call(
    start: Callable[[Iterator[Any]], Any],
    has_one_response: bool,
    requests: queue.SimpleQueue[Any],
    responses: queue.SimpleQueue[Any],
    stop: queue.SimpleQueue[Any],
    _watch: object,
) -> None:
    try:
        call = start(iter(requests.get, None))
    except Exception as error:
        responses.put(CallFailed(error) if isinstance(error, grpc.RpcError) else error)
        return
    if has_one_response:
        call.add_done_callback(lambda done: _relay((done.result() for _ in [done]), responses))
    else:
        _start_thread(_relay, call, responses)
    stop.get()
    call.cancel()
    # gRPC's thread waits for the next request until it is given None.
    requests.put(None)


def _relay(messages: Iterable[Any], responses: queue.SimpleQueue[Any]) -> None:
    try:
        for message in messages:
            responses.put(message)
        responses.put(None)
    except Exception as error:
        responses.put(CallFailed(error) if isinstance(error, grpc.RpcError) else error)
