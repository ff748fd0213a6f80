"""Plans and evaluations, which have their messages' fields and print as text."""

import html
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from solvent.errors import printable
from solvent.v1 import decisions_pb2, job_pb2
from solvent.wording import in_arguments

AnyMessage = TypeVar("AnyMessage", bound=Message)


class _PrintedMessage(Generic[AnyMessage]):
    """Protobuf's classes cannot be subclassed, so this passes every attribute on to `message`."""

    def __init__(self, message: AnyMessage, text: str):
        self.message = message
        # An older trainer sends no text.
        lines = in_arguments(text or str(message)).splitlines()
        self._text = "\n".join(map(printable, lines))

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text)}</pre>"

    def __eq__(self, other: object) -> bool:
        return bool(self.message == getattr(other, "message", other))

    def __dir__(self) -> list[str]:
        return ["message", *self.message.DESCRIPTOR.fields_by_name]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.message, self._text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.message, name)


class Plan(_PrintedMessage[decisions_pb2.JobPlan]):
    """How a job would be understood, and how long it would take."""


class Evaluation(_PrintedMessage[job_pb2.JobResult]):
    """How a model did on samples whose outcomes are known."""

    @property
    def stale(self) -> bool | None:
        """None if the new samples are too few to tell, or the model holds nothing to tell by."""
        return self.message.stale if self.message.HasField("stale") else None
