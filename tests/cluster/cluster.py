"""Starts the cluster of node.py, runs commands in it, and removes it."""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from scripts.programs import ROOT
from tests.deploy.engine import run
from tests.end_to_end.helpers import until


def cgroup_hierarchies():
    listed = run("findmnt", "--types=cgroup,cgroup2", "--list", "--noheadings", "--output=TARGET")
    return [Path(line) for line in listed.stdout.splitlines()]


def remove_cgroup(path):
    """Returns whether it is gone. The kernel refuses until the last process in it has ended."""
    with suppress(OSError):
        for folder, _, _ in path.walk(top_down=False):
            folder.rmdir()
    return not path.exists()


class Cluster:
    def __init__(self, folder, first_process):
        self.folder = folder
        self.enter = ["nsenter", f"--target={first_process}", "--net", "--mount", "--pid"]
        self.namespace = os.readlink(f"/proc/{first_process}/ns/pid")
        self.environment = os.environ | {
            "KUBECONFIG": str(folder / "kubeconfig"),
            # helm and kubectl keep their caches there.
            "HOME": str(folder),
            "PATH": f"{folder}/client/opt/solvent/bin:{os.environ['PATH']}",
        }

    def run(self, *command, **options):
        return run(*self.enter, *command, env=self.environment, timeout=600, **options)

    def ctr(self, *words, **options):
        return self.run("ctr", "--namespace=k8s.io", *words, **options)

    def load(self, *images):
        """Copies images from the Docker engine to the node."""
        with subprocess.Popen(["docker", "save", *images], stdout=subprocess.PIPE) as saved:
            self.ctr("images", "import", "-", stdin=saved.stdout)

    def install_client(self, image):
        """Puts the `solvent` of a loaded image on the PATH of commands."""
        (self.folder / "client").mkdir()
        self.ctr("images", "mount", f"docker.io/library/{image}", self.folder / "client")

    def logs(self):
        return "\n".join(
            f"==> {log.name}\n{log.read_text()[-2000:]}" for log in self.folder.glob("*.log")
        )


@contextmanager
def network_of(process):
    """Moves this thread, and so the programs that it starts, into the network of a process."""
    with open("/proc/self/ns/net") as own, open(f"/proc/{process}/ns/net") as other:
        os.setns(other)
        try:
            yield
        finally:
            os.setns(own)


@contextmanager
def one_node_cluster():
    """While it runs, the caller's loopback is the node's, and no other network can be reached."""
    name = f"solvent-cluster-{secrets.token_hex(4)}"
    with ExitStack() as cleanup:
        # The folder holds sockets, whose paths must be shorter than pytest's folders allow.
        folder = Path(tempfile.gettempdir(), name)
        folder.mkdir(mode=0o700)
        cleanup.callback(shutil.rmtree, folder)
        for hierarchy in cgroup_hierarchies():
            (hierarchy / name).mkdir()
            cleanup.callback(until, lambda path=hierarchy / name: remove_cgroup(path))

        # The cluster ends with `unshare`, and that ends with this process, even if it is killed.
        command = ["setpriv", "--pdeathsig=KILL", "unshare", "--net", "--mount", "--pid", "--fork"]
        command += ["--mount-proc", "--kill-child", sys.executable, "-m", "tests.cluster.node"]
        log = cleanup.enter_context((folder / "node.log").open("w"))
        options = {"cwd": ROOT, "env": os.environ | {"HOME": str(folder)}}
        node = subprocess.Popen([*command, folder, name], stdout=log, stderr=log, **options)
        cleanup.enter_context(node)
        cleanup.callback(node.kill)
        until(lambda: (folder / "started").exists() or node.poll() is not None, seconds=300)
        assert node.poll() is None, (folder / "node.log").read_text()

        first_process = int(Path(f"/proc/{node.pid}/task/{node.pid}/children").read_text())
        cleanup.callback(end_namespace, node, first_process)
        cluster = Cluster(folder, first_process)
        cleanup.enter_context(network_of(first_process))
        for awaited in (
            ["--for=create", "node/node"],
            ["--for=condition=Ready", "node/node"],
            ["--for=condition=Available", "apiservice/v1beta1.metrics.k8s.io"],
        ):
            done = cluster.run("kubectl", "wait", "--timeout=120s", *awaited, check=False)
            assert done.returncode == 0, done.stderr + cluster.logs()
        yield cluster


def end_namespace(unshare, first_process):
    """Returns once all its processes have ended, since the first one is the last to go."""
    os.kill(first_process, signal.SIGKILL)
    unshare.wait()
