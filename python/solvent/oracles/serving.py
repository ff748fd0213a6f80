"""An oracle's worker as a server, with the guards and the health checks of solvent-worker."""

import contextlib
import hmac
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf.wrappers_pb2 import Int32Value

from solvent.access import FilePath, is_loopback, read_token
from solvent.errors import BadInput, SolventError
from solvent.oracles.function import Function
from solvent.oracles.oracle import Oracle
from solvent.oracles.worker import Worker
from solvent.v1.solver_service_pb2 import SolveBatchesRequest, SolveBatchesResponse

Setting = TypeVar("Setting")

SERVER_OPTIONS = {
    # Otherwise a second server starts on a busy port without an error.
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": 256 << 20,
    # A trainer pings every three seconds.
    "grpc.http2.max_ping_strikes": 0,
    "grpc.keepalive_time_ms": 30_000,
}
# Each trainer's stream takes a thread, and so does each health check.
SERVER_THREADS = 64
# The statuses of grpc.health.v1, whose response has the wire format of an Int32Value.
SERVING, NOT_SERVING = 1, 2


def serve(
    oracle: Oracle,
    listen: str | None = None,
    *,
    processes: int | None = None,
    health: str | None = None,
    token_file: FilePath | None = None,
    tls_cert: FilePath | None = None,
    tls_key: FilePath | None = None,
    tls_client_ca: FilePath | None = None,
    drain_seconds: float | None = None,
) -> None:
    """Works for the trainers that connect, on this oracle's tasks alone, until SIGTERM or Ctrl-C.

    The arguments are those flags of solvent-worker, with `processes` for --threads. As there, one
    that is absent is read from the environment: `token_file` from SOLVENT_TOKEN_FILE, and so on.
    """
    if not isinstance(oracle, Oracle):
        raise TypeError(f"serve takes a solvent.Oracle, not a {type(oracle).__name__}")
    listen = _setting(listen, "LISTEN", str) or "127.0.0.1:50052"
    health = _setting(health, "HEALTH", str)
    processes = _setting(processes, "THREADS", int)
    drain_seconds = _setting(drain_seconds, "DRAIN_SECONDS", float)
    token_file = _file(token_file, "TOKEN_FILE")
    token = None if token_file is None else read_token(token_file)
    authority = _file(tls_client_ca, "TLS_CLIENT_CA")
    credentials = _credentials(_file(tls_cert, "TLS_CERT"), _file(tls_key, "TLS_KEY"), authority)
    if token is None and authority is None and not is_loopback(listen):
        print(
            f"warning: {listen} is beyond loopback, and anyone who can reach it may use it. See "
            "token_file, tls_cert and tls_client_ca",
            file=sys.stderr,
        )
    stop = threading.Event()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(
                signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, lambda *_: stop.set())
            )
        worker = Worker(Function.of(oracle), count_processes(processes))
        stack.callback(worker.close)
        port = stack.enter_context(serving(worker, listen, token, credentials))
        if health is not None:
            stack.enter_context(_listening(health, [_health_of(worker)], None))
        print(f"oracle {oracle.name} listening on {listen.rpartition(':')[0]}:{port}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            stop.wait()
        worker.drain(8 if drain_seconds is None else drain_seconds)


def count_processes(given: int | None) -> int:
    if given is not None and not 1 <= given <= 4096:
        raise BadInput(f"an oracle needs from 1 to 4096 processes, not {given}")
    return given or len(os.sched_getaffinity(0))


def serving(
    worker: Worker,
    address: str,
    token: str | None = None,
    credentials: grpc.ServerCredentials | None = None,
) -> contextlib.AbstractContextManager[int]:
    """Gives the port."""

    def solve_batches(
        requests: Iterator[SolveBatchesRequest], context: grpc.ServicerContext
    ) -> Iterator[SolveBatchesResponse]:
        shown = str(dict(context.invocation_metadata()).get("authorization", ""))
        if token is not None and not hmac.compare_digest(
            shown.encode(), f"Bearer {token}".encode()
        ):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "the bearer token is missing or wrong")
        return worker.solve_batches(requests, context)

    handler = grpc.stream_stream_rpc_method_handler(
        solve_batches, SolveBatchesRequest.FromString, SolveBatchesResponse.SerializeToString
    )
    solver = grpc.method_handlers_generic_handler(
        "solvent.v1.SolverService", {"SolveBatches": handler}
    )
    return _listening(address, [solver, _health_of(worker)], credentials)


def _health_of(worker: Worker) -> Any:
    def check(*_: object) -> bytes:
        return Int32Value(value=NOT_SERVING if worker.is_draining else SERVING).SerializeToString()

    return grpc.method_handlers_generic_handler(
        "grpc.health.v1.Health", {"Check": grpc.unary_unary_rpc_method_handler(check)}
    )


@contextlib.contextmanager
def _listening(
    address: str, handlers: list[Any], credentials: grpc.ServerCredentials | None
) -> Iterator[int]:
    threads = ThreadPoolExecutor(SERVER_THREADS)
    server = grpc.server(threads, handlers, options=list(SERVER_OPTIONS.items()))
    try:
        if credentials is None:
            port = server.add_insecure_port(address)
        else:
            port = server.add_secure_port(address, credentials)
    except RuntimeError:
        message = f"cannot listen on {address}: the port is in use, or the host is not this machine"
        more = "" if credentials is None else ", or the certificate and key are not a PEM pair"
        raise SolventError(message + more, "UNAVAILABLE") from None
    server.start()
    try:
        yield port
    finally:
        server.stop(0.1).wait()


def _setting(
    given: Setting | None, variable: str, read: Callable[[str], Setting]
) -> Setting | None:
    text = os.environ.get(f"SOLVENT_{variable}")
    try:
        return read(text) if given is None and text else given
    except ValueError:
        raise BadInput(f"SOLVENT_{variable} is {text!r}, which is not a number") from None


def _file(given: FilePath | None, variable: str) -> str | None:
    return _setting(None if given is None else os.fspath(given), variable, str)


def _credentials(
    certificate: FilePath | None, key: FilePath | None, authority: FilePath | None
) -> grpc.ServerCredentials | None:
    if certificate is None and key is None and authority is None:
        return None
    if certificate is None or key is None:
        raise BadInput("tls_cert and tls_key go together, and tls_client_ca needs both")
    return grpc.ssl_server_credentials(
        [(Path(key).read_bytes(), Path(certificate).read_bytes())],
        None if authority is None else Path(authority).read_bytes(),
        require_client_auth=authority is not None,
    )
