"""The chart on a cluster, installed and reached by the commands of docs/operating/deployment.md."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
from pathlib import Path

from scripts.programs import ROOT
from tests.deploy.engine import TAG
from tests.deploy.manual import commands_in
from tests.end_to_end.helpers import until, workers_of

# The chart's own requests do not fit a node with two cores.
SMALL_NODE = {"trainer.resources.requests.cpu": "100m", "worker.resources.requests.cpu": "30m"}


def documented(start):
    """The manual's first command that starts so."""
    commands = commands_in("docs/operating/deployment.md", "Kubernetes")
    return next(command for command in commands if command.startswith(start))


def name_the_images(cluster):
    """Gives the loaded images the names under which the manual pushes them."""
    name = re.search(r" -t (\S+)", documented("docker build"))[1]
    for part in ("trainer", "worker"):
        echo = f"{documented('registry=')}; part={part}; echo {name}"
        pushed = cluster.run("bash", "-c", echo).stdout.strip()
        cluster.ctr("images", "tag", f"docker.io/library/solvent-{part}:{TAG}", pushed)


def set_flags(values):
    return " ".join(f"--set {name}={value}" for name, value in values.items())


class Release:
    """A release in a namespace of its own, with an empty volume."""

    address = "127.0.0.1:50051"

    def __init__(self, cluster):
        self.cluster = cluster
        self.namespace = f"test-{secrets.token_hex(4)}"
        # The commands write a token and secrets, so they run beside a copy of deploy/.
        self.folder = cluster.folder / self.namespace
        ignored = shutil.ignore_patterns("secrets")
        shutil.copytree(ROOT / "deploy", self.folder / "deploy", ignore=ignored)
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        self.forwarder = None
        # How grpcurl reaches the trainer.
        self.flags = ()

        self.shell(f"kubectl create namespace {self.namespace}")
        self.shell(f"kubectl config set-context --current --namespace {self.namespace}")
        restricted = "pod-security.kubernetes.io/enforce=restricted"
        self.shell(f"kubectl label namespace {self.namespace} {restricted}")
        self.provide_volume()

    def in_shell(self, command):
        return ["bash", "-euo", "pipefail", "-c", f"cd {self.folder}; {command}"]

    def shell(self, command, **options):
        return self.cluster.run(*self.in_shell(command), **options)

    def provide_volume(self):
        """Does the work of a storage class."""
        state = self.folder / "state"
        state.mkdir()
        os.chown(state, 10001, 10001)
        spec = {
            "capacity": {"storage": "10Gi"},
            "accessModes": ["ReadWriteOnce"],
            "hostPath": {"path": str(state)},
            "claimRef": {"namespace": self.namespace, "name": "solvent-trainer"},
        }
        volume = {"apiVersion": "v1", "kind": "PersistentVolume", "spec": spec}
        volume["metadata"] = {"name": self.namespace}
        self.shell("kubectl create --filename -", input=json.dumps(volume))

    def install(self, values):
        flags = set_flags(SMALL_NODE | values)
        self.shell(f"{documented('registry=')}; {documented('helm install')} {flags}")
        self.shell(documented("(umask"))
        self.flags = ["-plaintext", *self.bearer("token")]
        self.connect()

    def upgrade(self, values):
        self.shell(f"helm upgrade solvent deploy/helm/solvent --reuse-values {set_flags(values)}")
        self.connect()

    def bearer(self, token_file):
        return ["-H", f"authorization: Bearer {(self.folder / token_file).read_text().strip()}"]

    def connect(self):
        """Waits for the pods, and forwards the port anew, since a forward ends with its pod."""
        self.disconnect()
        for part in ("trainer", "worker"):
            self.shell(f"kubectl rollout status deployment/solvent-{part} --timeout 180s")
        forward = self.in_shell(documented("kubectl port-forward").removesuffix("&"))
        log = self.folder / "port-forward.log"
        with log.open("w") as output:
            self.forwarder = subprocess.Popen(
                [*self.cluster.enter, *forward],
                env=self.cluster.environment,
                stdout=output,
                stderr=output,
            )
        until(lambda: "Forwarding from" in log.read_text() or self.forwarder.poll() is not None)
        assert self.forwarder.poll() is None, log.read_text()

    def disconnect(self):
        if self.forwarder and self.forwarder.poll() is None:
            # Only the child of nsenter is ended, so that nsenter collects it before it returns.
            pid = self.forwarder.pid
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                os.kill(int(child), signal.SIGKILL)
            self.forwarder.wait()

    def get(self, words):
        return json.loads(self.shell(f"kubectl get {words} --output json").stdout)

    def pods(self, part):
        """The address of each pod that has one and is not ending, by its name."""
        return {
            pod["metadata"]["name"]: pod["status"]["podIP"]
            for pod in self.get(f"pods --selector app.kubernetes.io/component={part}")["items"]
            if "podIP" in pod["status"] and "deletionTimestamp" not in pod["metadata"]
        }

    def await_solving_workers(self, count):
        """Waits until the trainer's workers are just the pods, and each has answered a solve."""

        def solving():
            pods = {f"{address}:50052" for address in self.pods("worker").values()}
            solves = {one["address"]: int(one.get("solves", 0)) for one in workers_of(self)}
            return len(pods) == count and set(solves) == pods and all(solves.values())

        until(solving, seconds=180, pause=1)

    def report(self):
        commands = "kubectl get pods,hpa,events; kubectl logs --prefix --tail 30 --selector "
        return self.shell(commands + "app.kubernetes.io/name=solvent", check=False).stdout

    def remove(self):
        self.disconnect()
        self.shell("helm uninstall solvent --ignore-not-found --cascade foreground --wait")
