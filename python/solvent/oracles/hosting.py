"""The workers that a client runs for its private trainer, one for each oracle that it is given."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection

from solvent.errors import BadInput, SolventError
from solvent.oracles.function import Function, start_python, when_orphaned
from solvent.oracles.oracle import Oracle
from solvent.oracles.serving import count_processes, serving
from solvent.oracles.worker import Worker


@dataclass
class _Hosted:
    # It is kept so that no other function can be taken for it.
    solve: object
    function: Function
    process: subprocess.Popen[bytes]
    pipe: Connection

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self.pipe.send(None)
        self.pipe.close()
        self.process.wait()


class Hosting:
    """Threads may share it."""

    def __init__(self, folder: int, processes: int | None, announce: Callable[[str], None]):
        """`folder` is a descriptor of the trainer's. `announce` is given a socket's name in it."""
        self._folder, self._processes, self._announce = folder, processes, announce
        self._lock = threading.Lock()
        self._hosted: dict[str, _Hosted] = {}
        self._sockets: dict[str, str] = {}

    def runs(self, oracle: Oracle) -> bool:
        hosted = self._hosted.get(oracle.name)
        return (
            hosted is not None
            and hosted.solve is oracle.solve
            and hosted.function.signature == oracle.milp.oracle.signature
        )

    def host(self, oracle: Oracle, has_jobs: Callable[[], bool]) -> None:
        """A function that has changed, as in a notebook, takes the place of its namesake."""
        function = Function.of(oracle)
        with self._lock:
            if (earlier := self._hosted.get(oracle.name)) and earlier.process.poll() is None:
                if earlier.function == function:
                    earlier.solve = oracle.solve
                    return
                if has_jobs():
                    raise BadInput(
                        f"a job that has not ended may be using another oracle named "
                        f"{oracle.name!r}; wait for it, or give this one another `name`"
                    )
            if earlier:
                self._hosted.pop(oracle.name).stop()
            name = self._sockets.setdefault(oracle.name, f"oracle-{len(self._sockets)}")
            self._hosted[oracle.name] = self._start(oracle, function, name)
            self._announce(name)

    def _start(self, oracle: Oracle, function: Function, name: str) -> _Hosted:
        address = f"unix:/proc/self/fd/{self._folder}/{name}"
        ours, its = socket.socketpair()
        with its:
            process = start_python(
                __name__,
                *(its.fileno(), os.getpid(), address, count_processes(self._processes)),
                pass_fds=[its.fileno(), self._folder],
                stdin=subprocess.DEVNULL,
            )
        hosted = _Hosted(oracle.solve, function, process, Connection(ours.detach()))
        try:
            hosted.pipe.send(function)
            error = hosted.pipe.recv()
        except (EOFError, OSError):
            error = SolventError(f"the worker for the oracle {oracle.name!r} did not start")
        if error is not None:
            hosted.stop()
            raise error
        return hosted

    def close(self) -> None:
        while self._hosted:
            self._hosted.popitem()[1].stop()


def main() -> None:
    """The client's own process stays free of servers, and of their threads."""
    descriptor, parent, address, processes = sys.argv[1:]
    pipe = Connection(int(descriptor))
    try:
        worker = Worker(pipe.recv(), int(processes))
    except SolventError as error:
        pipe.send(error)
        return
    when_orphaned(int(parent), lambda: os._exit(0))
    with (
        contextlib.closing(worker),
        serving(worker, address),
        contextlib.suppress(EOFError, OSError),
    ):
        pipe.send(None)
        pipe.recv()
        worker.drain(0.5)
