"""Runs Solvent's real programs on loopback, for the end-to-end tests and the benchmarks."""

import json
import os
import resource
import select
import socket
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SOLVENT_BUILD_DIR", ROOT / "build"))
SOLVENT = BUILD / "bin" / "solvent"
# Local jobs neither fill the home folder, nor go on from an earlier run of a benchmark.
_STATE_HOME = tempfile.TemporaryDirectory()
# The programs must run with no environment activated.
BARE_ENVIRONMENT = {
    "PATH": "/usr/bin:/bin",
    "ASAN_OPTIONS": "detect_leaks=0",
    "XDG_STATE_HOME": _STATE_HOME.name,
}

Json = dict[str, Any]


def solvent(
    *arguments: object, timeout: float = 600, build: Path = BUILD
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [build / "bin" / "solvent", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=timeout,
        cwd=ROOT,
        env=BARE_ENVIRONMENT,
    )


def solvent_json(*arguments: object) -> Json:
    done = solvent(*arguments, "--json")
    if done.returncode != 0:
        raise RuntimeError(f"solvent exited with {done.returncode}: {done.stderr}")
    result: Json = json.loads(done.stdout)
    return result


def children_cpu_seconds() -> float:
    """Of all the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Server:
    """A process that prints where it listens."""

    def __init__(self, command: list[object], log: Path, prepare: Callable[[], None] | None):
        self.log = log
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                env=BARE_ENVIRONMENT,
                preexec_fn=prepare,
            )
        output = self.process.stdout
        line = output.readline() if output and select.select([output], [], [], 60)[0] else ""
        if " listening on " not in line:
            self.kill()
            raise RuntimeError(f"{command[0]} did not start: {log.read_text()}")
        self.address = line.split()[-1]

    def kill(self) -> None:
        with self.process:
            self.process.kill()

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(60)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        # With its children's, since HiGHS runs in those.
        return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")

    def memory_mb(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024


class Cluster:
    """Starts servers in a scratch folder, and ends those that it started."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        self.state = self.folder / "state"
        self.servers: list[Server] = []
        self._ports: list[socket.socket] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for server in self.servers:
            server.kill()
        for port in self._ports:
            port.close()
        self._scratch.cleanup()

    def reserve_address(self) -> str:
        """No other process is given its port, even while a server on it is down for a restart."""
        port = socket.socket()
        self._ports.append(port)
        port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        port.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{port.getsockname()[1]}"

    def start(self, *command: object, prepare: Callable[[], None] | None = None) -> Server:
        server = Server(list(command), self.folder / f"{len(self.servers)}.log", prepare)
        self.servers.append(server)
        return server

    def worker(self, *flags: object, listen: str = "", threads: int = 1) -> Server:
        listen = listen or self.reserve_address()
        program = BUILD / "bin" / "solvent-worker"
        return self.start(program, "--listen", listen, "--threads", threads, *flags)

    def trainer(
        self,
        workers: list[str],
        *flags: object,
        listen: str = "",
        prepare: Callable[[], None] | None = None,
        device: str = "cpu",
        build: Path = BUILD,
    ) -> Server:
        program = build / "bin" / "solvent-trainer"
        pool = ["--workers", ",".join(workers)] if workers else []
        listen = listen or self.reserve_address()
        fixed = ["--listen", listen, "--state", self.state, "--device", device]
        return self.start(program, *fixed, *pool, *flags, prepare=prepare)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.write_text(text)
        return path
