"""The trainer that a client starts for itself. cli/private_trainer.h describes the other side."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Sequence
from functools import partial

from solvent.errors import SolventError
from solvent.oracles.hosting import Hosting

HOW_TO_GET_PROGRAMS = (
    "Install the conda package `solvent`, or put the bin folder of Solvent's archive or of its "
    "build (`./run build`, then build/bin) on PATH. To use a trainer that is already running, give "
    "its HOST:PORT or set SOLVENT_TRAINER"
)
# How long a closing client waits while the trainer checkpoints its jobs. The trainer then goes on
# with that by itself.
STOP_SECONDS = 30


def find_program() -> str:
    """The interpreter's own environment goes first: a notebook's kernel may not have it on PATH."""
    places = os.pathsep.join([os.path.join(sys.prefix, "bin"), *os.get_exec_path()])
    program = shutil.which("solvent", path=places)
    if program is None:
        message = f"cannot start a trainer: no program `solvent` is on PATH. {HOW_TO_GET_PROGRAMS}"
        raise SolventError(message, "FAILED_PRECONDITION")
    return program


class PrivateTrainer:
    """It ends when this object is closed or collected, or when this process ends."""

    def __init__(self, threads: int | None, workers: Sequence[str]):
        program = find_program()
        # A script that is run again in the same folder finds its unfinished jobs under this key.
        command = [program, "private-trainer", f"--key=python {os.getcwd()} {sys.argv[0]}"]
        if threads is not None:
            command.append(f"--threads={threads}")
        if workers:
            command.append(f"--workers={','.join(workers)}")

        self._resources = contextlib.ExitStack()
        self._finalizer = weakref.finalize(self, _release, self._resources, os.getpid())
        self._errors = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        # Unlike a pipe, a socket can be shut down while a forked process holds a copy of it.
        self._input, its_input = socket.socketpair()
        self._resources.enter_context(self._input)
        with its_input:
            # In a session of its own, it does not hear a Ctrl-C meant for a notebook's cell.
            self.process = subprocess.Popen(
                command,
                stdin=its_input.fileno(),
                stdout=subprocess.PIPE,
                stderr=self._errors,
                start_new_session=True,
            )
        # Oracles outlast the trainer, which would otherwise take their end for a crash.
        oracles = self._resources.enter_context(contextlib.ExitStack())
        self._resources.callback(_stop, self.process, self._input)
        assert self.process.stdout is not None
        with self.process.stdout as output:
            words = output.readline().split()
        try:
            socket_folder, self._models = (os.fsdecode(bytes.fromhex(w.decode())) for w in words)
        except ValueError:
            _stop(self.process, self._input)
            message = f"{program} did not start a trainer, and may be older than this client"
            said = self._last_words()
            self.close()
            raise SolventError(f"{message}: {said}", "FAILED_PRECONDITION") from None
        # A socket's path may have only 107 bytes, so it goes through a descriptor of its folder.
        descriptor = os.open(socket_folder, os.O_PATH | os.O_DIRECTORY)
        self._resources.callback(os.close, descriptor)
        self.address = f"unix:/proc/self/fd/{descriptor}/socket"
        self.oracles = Hosting(descriptor, threads, partial(_tell, self._input, "worker "))
        oracles.callback(self.oracles.close)

    def close(self) -> None:
        self._finalizer()

    def before_stopping(self, action: Callable[[], None]) -> None:
        self._resources.callback(action)

    def check_running(self) -> None:
        if self._finalizer.alive and self.process.poll() is not None:
            raise SolventError(
                f"this client's trainer ended with status {self.process.returncode}; a new Client "
                f"goes on with a job that is submitted again. {self._last_words()}".strip(),
                "UNAVAILABLE",
            )

    def model_folder(self, job_id: str) -> str:
        """Where the job's model will be once the trainer has ended, unless it is saved."""
        return self._models + job_id

    def note_saved(self, job_id: str) -> None:
        """Tells the trainer that it need not keep this job's model."""
        _tell(self._input, job_id)

    def _last_words(self) -> str:
        self._errors.seek(0)
        return " ".join(self._errors.read()[-1000:].decode(errors="replace").split())


def _tell(its_input: socket.socket, *words: str) -> None:
    with contextlib.suppress(OSError):
        its_input.sendall(f"{''.join(words)}\n".encode(), socket.MSG_NOSIGNAL)


def _stop(process: subprocess.Popen[bytes], its_input: socket.socket) -> None:
    with contextlib.suppress(OSError):
        its_input.shutdown(socket.SHUT_WR)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(STOP_SECONDS)


def _release(resources: contextlib.ExitStack, owner: int) -> None:
    # A forked process, such as a data loader's, must not end its parent's trainer as it exits.
    if os.getpid() == owner:
        resources.close()
