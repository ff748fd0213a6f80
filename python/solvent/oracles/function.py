"""A user's function in a process of its own, where it can be stopped, and can crash alone."""

import contextlib
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, Self

import numpy as np

from solvent.errors import BadInput
from solvent.oracles.oracle import Oracle

LOOK_MILLISECONDS = 100


@dataclass(frozen=True)
class Function:
    """All that a worker needs of an oracle. Only the processes that call it unpickle its code."""

    name: str
    signature: bytes
    variable_names: list[str]
    # None if it takes the costs alone.
    data_names: list[str] | None
    code: bytes

    @classmethod
    def of(cls, oracle: Oracle) -> Self:
        """Unlike pickle, cloudpickle also copies lambdas, closures and a notebook's functions."""
        import cloudpickle

        try:
            code = cloudpickle.dumps(oracle.solve)
        except Exception as error:
            raise BadInput(
                f"the oracle {oracle.name!r} cannot be copied to another process: {error}. Make "
                "a solver's objects inside the function, or in a module that it is imported from"
            ) from None
        data_names = list(oracle.data) if oracle.takes_data else None
        return cls(
            oracle.name, oracle.milp.oracle.signature, oracle.variable_names, data_names, code
        )


class CallError(Exception):
    """It goes on from "the oracle NAME ". Unless the answer was nonsense, another try may do."""

    def __init__(self, what: str, is_final: bool = False):
        super().__init__(what, is_final)
        self.what, self.is_final = what, is_final


def start_python(module: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    """Runs a module's `main`, with this process's modules in reach, and out of reach of Ctrl-C."""
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    command = [sys.executable, "-u", "-c", f"from {module} import main; main()"]
    return subprocess.Popen(
        [*command, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path},
        start_new_session=True,
        **options,
    )


def when_orphaned(parent: int, action: Callable[[], None]) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        action()

    threading.Thread(target=watch, daemon=True).start()


class FunctionProcess:
    """It starts again after a crash or a stop. One thread at a time may call it."""

    def __init__(self, function: Function):
        self._function = function
        self._process: subprocess.Popen[bytes] | None = None
        self._is_loaded = False
        self._start()

    def _start(self) -> None:
        ours, its = socket.socketpair()
        with its:
            self._process = start_python(
                __name__,
                its.fileno(),
                os.getpid(),
                pass_fds=[its.fileno()],
                stdin=subprocess.DEVNULL,
            )
        self._pipe, self._is_loaded = Connection(ours.detach()), False
        # The pipe's own poll makes a new selector at each call.
        self._answers = select.poll()
        self._answers.register(self._pipe, select.POLLIN)

    def load(self, must_stop: Callable[[], bool] = lambda: False) -> bool:
        """Returns False if it was stopped. Raises CallError if the function cannot be loaded."""
        if self._process is None:
            self._start()
        if not self._is_loaded:
            self._is_loaded = self._ask(self._function, must_stop) is not None
        return self._is_loaded

    def call(
        self, costs: list[float], data: list[float], must_stop: Callable[[], bool]
    ) -> list[float] | None:
        """The function must have been loaded. Returns None if it was stopped."""
        values: list[float] | None = self._ask((costs, data), must_stop)
        return values

    def _ask(self, question: object, must_stop: Callable[[], bool]) -> Any:
        try:
            self._pipe.send(question)
            while not self._answers.poll(LOOK_MILLISECONDS):
                if must_stop():
                    self.stop()
                    return None
                # A process that it has started may hold the pipe open.
                if self._process is None or self._process.poll() is not None:
                    raise EOFError
            answer = self._pipe.recv()
        except (EOFError, OSError):
            raise CallError(f"crashed with {self.stop(patience=1)}") from None
        if not isinstance(answer, CallError):
            return answer
        if not self._is_loaded:
            self.stop()
        raise answer

    def stop(self, patience: float = 0) -> str:
        """Also ends any solver that the function has started. Returns how the process ended."""
        process, self._process = self._process, None
        if process is None:
            return "no process"
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(patience)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        self._pipe.close()
        status = process.wait()
        return (
            f"the signal {signal.strsignal(-status)!r}" if status < 0 else f"exit status {status}"
        )


def _as_solution(answer: Any, names: Sequence[str]) -> list[float]:
    def nonsense(what: str) -> CallError:
        rule = f"a solution is {len(names)} finite numbers, or a mapping from the variables' names"
        return CallError(f"returned {what}; {rule}", is_final=True)

    if hasattr(answer, "keys") and not isinstance(answer, Mapping):
        # A pandas series is in its own order if it has names, and in the variables' if it has none.
        answer = dict(answer) if any(isinstance(key, str) for key in answer.keys()) else answer  # noqa: SIM118
    if isinstance(answer, Mapping):
        if unknown := answer.keys() - set(names):
            raise nonsense(f"a value for {next(iter(unknown))!r}, which is no variable")
        answer = [answer.get(name, 0) for name in names]
    if answer is None:
        raise nonsense("None")
    try:
        values = np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        raise nonsense(f"a {type(answer).__name__} that is no array of numbers") from None
    if values.shape != (len(names),):
        raise nonsense(f"an array of shape {values.shape}")
    if not (is_sound := np.abs(values) <= 1e15).all():
        first = int(is_sound.argmin())
        raise nonsense(f"{values[first]} for {names[first]}")
    solution: list[float] = values.tolist()
    return solution


def _describe(error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__}: {str(error)[:500]}"
    return f"{what} ({os.path.basename(frame.filename)}, line {frame.lineno})"


def main() -> None:
    pipe = Connection(int(sys.argv[1]))
    when_orphaned(int(sys.argv[2]), lambda: os.killpg(0, signal.SIGKILL))
    with contextlib.suppress(EOFError, ConnectionError):
        function: Function = pipe.recv()
        try:
            solve = pickle.loads(function.code)
        except Exception as error:
            pipe.send(CallError(f"cannot be loaded in another process: {_describe(error)}", True))
            return
        pipe.send(True)
        while True:
            costs, data = pipe.recv()
            arguments: list[Any] = [np.array(costs)]
            if function.data_names is not None:
                arguments.append(dict(zip(function.data_names, data, strict=True)))
            answer: object
            try:
                answer = _as_solution(solve(*arguments), function.variable_names)
            except CallError as error:
                answer = error
            except Exception as error:
                answer = CallError(f"raised {_describe(error)}")
            pipe.send(answer)
