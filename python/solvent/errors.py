"""What the package raises, and what it warns with."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Any

from solvent.v1.diagnostic_pb2 import SEVERITY_WARNING, Diagnostic
from solvent.wording import in_arguments


def printable(text: str) -> str:
    """With control and direction characters as escapes, which cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class SolventError(Exception):
    """A call or a job failed. `code` is the name of a gRPC status, such as "NOT_FOUND"."""

    def __init__(self, message: str, code: str = "UNKNOWN"):
        super().__init__(printable(message))
        self.code = code

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, vars(self)


class BadInput(SolventError, ValueError):
    """The message names what is wrong with the input, and where."""

    def __init__(self, message: str):
        super().__init__(message, "INVALID_ARGUMENT")


class SolventWarning(UserWarning):
    """A call went through, but its input or its result deserves a look."""


def warn(message: str) -> None:
    """Warns at the user's own line, however deep in this package or in PyTorch the cause is."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("solvent", "torch"):
        frame, level = frame.f_back, level + 1
    warnings.warn(printable(message), SolventWarning, stacklevel=level)


def warn_of(diagnostics: Iterable[Diagnostic]) -> None:
    """Passes on those of a trainer's diagnostics that are warnings."""
    for diagnostic in diagnostics:
        if diagnostic.severity == SEVERITY_WARNING:
            warn(in_arguments(diagnostic.text))
