"""Drives the Docker engine, with the Compose and buildx that `./run test-deploy` installs."""

import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

from scripts.programs import ROOT

TOOLS = Path(os.environ["SOLVENT_PREFIX"]) / "bin"
BASE_IMAGE = os.environ.get("SOLVENT_BASE_IMAGE") or "debian:bookworm-slim"
PYTHON_IMAGE = os.environ.get("SOLVENT_PYTHON_IMAGE") or "python:3.12-slim"
# Apart from the images of `docker compose up`.
TAG = "test"
BUILDER_IMAGE = f"solvent-builder:{TAG}"
TRAINER_IMAGE = f"solvent-trainer:{TAG}"
WORKER_IMAGE = f"solvent-worker:{TAG}"


def run(*command, check=True, timeout=3600, **options):
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=timeout, **options)
    assert not check or done.returncode == 0, (
        f"{words}:\n{done.stdout[-9000:]}{done.stderr[-9000:]}"
    )
    return done


def docker(*words):
    return run("docker", *words).stdout.strip()


def inspect(name):
    return json.loads(docker("inspect", name))[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def make_builder_image(folder):
    """The base image with this host's micromamba, certificates and conda settings, so that a build
    reaches packages wherever ./run does."""
    files = {
        "usr/local/bin/micromamba": TOOLS / "micromamba",
        "etc/ssl/certs/ca-certificates.crt": ssl.get_default_verify_paths().cafile,
        "root/.condarc": Path.home() / ".condarc",
    }
    for target, source in files.items():
        if source and Path(source).exists():
            (folder / "root" / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, folder / "root" / target)
    (folder / "Dockerfile").write_text(f"FROM {BASE_IMAGE}\nCOPY root /\n")
    run(TOOLS / "docker-buildx", "build", "--load", "--tag", BUILDER_IMAGE, folder)


def build_images(folder):
    """The trainer and the worker, from the committed Dockerfile by way of the Compose file."""
    make_builder_image(folder)
    # An image carries its project's name, so a new name would leave the last run's images dangling.
    Stack(COMPOSE_PROJECT_NAME="solvent-test").compose("build")


class Stack:
    """The committed Compose file and some overrides, as a project of its own."""

    def __init__(self, *overrides, source=ROOT, **variables):
        self.project = f"solvent-test-{secrets.token_hex(4)}"
        self.source = source
        self.address = f"127.0.0.1:{free_port()}"
        files = ["docker-compose.yml", *(f"deploy/compose/{name}.yml" for name in overrides)]
        self.environment = os.environ | {
            "COMPOSE_FILE": ":".join(files),
            "COMPOSE_PROJECT_NAME": self.project,
            "SOLVENT_BUILDER_IMAGE": BUILDER_IMAGE,
            "SOLVENT_PORT": self.address.split(":")[1],
            "SOLVENT_TAG": TAG,
            **{name: str(value) for name, value in variables.items()},
        }

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self.compose("logs", "--tail", 50, check=False).stdout)
        self.compose("down", "--volumes", "--remove-orphans", "--timeout", 1)

    def compose(self, *words, check=True):
        options = {"cwd": self.source, "env": self.environment, "stdin": subprocess.DEVNULL}
        return run(TOOLS / "docker-compose", *words, check=check, **options)

    def up(self, *words):
        """Returns once the containers are healthy."""
        self.compose("up", "--wait", "--wait-timeout", 180, *words)

    def solvent(self, *words):
        user = f"{os.getuid()}:{os.getgid()}"
        done = self.compose("run", "--rm", "--user", user, "solvent", *words, "--json")
        return json.loads(done.stdout)

    def containers(self, service):
        return self.compose("ps", "--quiet", service).stdout.split()
