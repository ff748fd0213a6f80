"""Calls to a trainer. They outlast its restarts, since every one is safe to repeat."""

import io
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from solvent.access import FilePath, is_loopback, read_token
from solvent.calls import Call, CallFailed, Channel
from solvent.errors import BadInput, SolventError
from solvent.oracles.oracle import Oracle
from solvent.private_trainer import PrivateTrainer
from solvent.v1 import file_source_pb2, trainer_service_pb2
from solvent.wording import in_arguments

Response = TypeVar("Response", bound=Message)
Result = TypeVar("Result")

CHUNK_BYTES = 1 << 20
# Long enough for a trainer that was started a moment ago.
FIRST_CONTACT_SECONDS = 5.0
CHANNEL_OPTIONS = {
    # The trainer decides what is too large.
    "grpc.max_receive_message_length": -1,
    # A frozen trainer is dropped, though a call may rightly be silent for hours.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
}


def utf8_name(name: str) -> str:
    """A message carries only UTF-8, and a name on disk may be any bytes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def error_of(code: int, message: str) -> SolventError:
    """For an error of the trainer's."""
    message = in_arguments(message)
    name = next(status.name for status in grpc.StatusCode if status.value[0] == code)
    return BadInput(message) if name == "INVALID_ARGUMENT" else SolventError(message, name)


def _is_transport_trouble(error: CallFailed) -> bool:
    # A trainer that is shutting down cancels its calls.
    lost = error.code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
    # One that is up, but cannot serve a call for now, sends a code with its refusal.
    return lost and "solvent-error-code" not in error.metadata_keys


class Connection:
    def __init__(
        self,
        trainer: str | PrivateTrainer,
        tls_files: Iterable[FilePath | None],
        token_file: FilePath | None,
        reconnect_seconds: float,
    ):
        """`tls_files` are the authority, the key and the certificate."""
        self.private_trainer = None if isinstance(trainer, str) else trainer
        self._address = address = trainer if isinstance(trainer, str) else trainer.address
        self._reconnect_seconds = reconnect_seconds
        self._last_contact: float | None = None
        self._metadata = []
        if token_file is not None:
            self._metadata.append(("authorization", f"Bearer {read_token(token_file)}"))
        pems = [None if path is None else Path(path).read_bytes() for path in tls_files]
        if (pems[1] is None) != (pems[2] is None):
            raise BadInput("tls_cert and tls_key go together")
        options = list(CHANNEL_OPTIONS.items())
        if is_loopback(address, or_any_interface=True):
            options.append(("grpc.enable_http_proxy", 0))
        if any(pem is not None for pem in pems):
            self._channel = Channel(
                lambda: grpc.secure_channel(address, grpc.ssl_channel_credentials(*pems), options)
            )
        else:
            self._channel = Channel(lambda: grpc.insecure_channel(address, options))
        if self.private_trainer is not None:
            # Also at exit, or gRPC would log the trainer's farewell.
            self.private_trainer.before_stopping(self._channel.close)

    def close(self) -> None:
        self._channel.close()
        if self.private_trainer is not None:
            self.private_trainer.close()

    def host(self, task: object, *, may_have_changed: bool = True) -> None:
        """Runs an oracle for a private trainer. Any other trainer has workers of its own."""
        trainer = self.private_trainer
        if trainer is None or not isinstance(task, Oracle):
            return

        def has_jobs() -> bool:
            request, response = (
                trainer_service_pb2.GetStatusRequest(),
                trainer_service_pb2.GetStatusResponse,
            )
            return bool(self.call("GetStatus", request, response).active_jobs)

        self.check_process()
        if may_have_changed or not trainer.oracles.runs(task):
            trainer.oracles.host(task, has_jobs)

    def call(self, method: str, request: Message, response: type[Response]) -> Response:
        return self.retrying(lambda: self._answer("unary_unary", method, request, response))

    def stream(
        self,
        method: str,
        request: Message,
        response: type[Response],
        consume: Callable[[Iterator[Response]], Result],
    ) -> Result:
        """After a lost connection, `consume` starts again on a new call."""

        def heard(messages: Iterable[Response]) -> Iterator[Response]:
            for message in messages:
                self._last_contact = time.monotonic()
                yield message

        def attempt() -> Result:
            with closing(self._start("unary_stream", method, request, response)) as call:
                return consume(heard(iter(call.receive, None)))

        return self.retrying(attempt)

    def dialogue(self, path: str, response: type[Response]) -> Call[Response]:
        """Use it inside `retrying`, and open another after an error."""
        return self._start("stream_stream", path, None, response)

    def check_process(self) -> None:
        """Refuses in a forked process, in which no call would be answered."""
        self._channel.get()

    def upload(self, name: str, contents: bytes | Path) -> file_source_pb2.FileSource:
        response = trainer_service_pb2.UploadFileResponse

        def attempt() -> str:
            # Opened here: gRPC hides an error that the chunks' generator raises.
            with (
                io.BytesIO(contents) if isinstance(contents, bytes) else contents.open("rb") as file
            ):
                chunks = iter(partial(file.read, CHUNK_BYTES), b"")
                requests = (trainer_service_pb2.UploadFileRequest(chunk=chunk) for chunk in chunks)
                return self._answer("stream_unary", "UploadFile", requests, response).upload_id

        return file_source_pb2.FileSource(name=utf8_name(name), upload_id=self.retrying(attempt))

    def download(self, job_id: str, name: str) -> bytes:
        return self.stream(
            "DownloadFile",
            trainer_service_pb2.DownloadFileRequest(job_id=job_id, name=name),
            trainer_service_pb2.DownloadFileResponse,
            lambda parts: b"".join(part.chunk for part in parts),
        )

    def _answer(self, kind: str, method: str, given: Any, response: type[Response]) -> Response:
        with closing(self._start(kind, method, given, response)) as call:
            answer = call.receive()
        assert answer is not None
        return answer

    def _start(
        self, kind: str, method: str, given: Any, response: type[Response]
    ) -> Call[Response]:
        """`kind` names a method of gRPC's channel. `given` is None if the requests are sent later.

        `method` is one of TrainerService, or the whole path of any other.
        """
        channel, metadata = self._channel.get(), self._metadata
        has_one_response = kind.endswith("_unary")

        def start(later: Iterator[Message]) -> Any:
            rpc = getattr(channel, kind)(
                method if method.startswith("/") else f"/solvent.v1.TrainerService/{method}",
                request_serializer=lambda request: request.SerializeToString(),
                response_deserializer=response.FromString,
            )
            begin = rpc.future if has_one_response else rpc
            return begin(later if given is None else given, metadata=metadata)

        return Call(start, has_one_response=has_one_response)

    def retrying(self, attempt: Callable[[], Result]) -> Result:
        lost: float | None = None
        while True:
            try:
                result = attempt()
            except CallFailed as error:
                if error.code == grpc.StatusCode.UNIMPLEMENTED:
                    message = f"{self._address} lacks this call; is it a trainer, and up to date?"
                    raise SolventError(message, "UNIMPLEMENTED") from None
                if not _is_transport_trouble(error):
                    raise error_of(error.code.value[0], str(error)) from None
                if self.private_trainer is not None:
                    self.private_trainer.check_running()
                heard = self._last_contact
                if lost is None or (heard is not None and heard > lost):
                    lost = time.monotonic()
                patience = FIRST_CONTACT_SECONDS if heard is None else self._reconnect_seconds
                if time.monotonic() - lost >= patience:
                    message = f"cannot reach the trainer at {self._address}: {error}"
                    raise SolventError(message, "UNAVAILABLE") from None
                time.sleep(0.1)
            else:
                self._last_contact = time.monotonic()
                return result
