"""What the images hold, and how they are built."""

import re
import shutil

import pytest

from scripts.programs import ROOT
from tests.deploy.engine import (
    BASE_IMAGE,
    BUILDER_IMAGE,
    TOOLS,
    TRAINER_IMAGE,
    WORKER_IMAGE,
    docker,
    inspect,
    run,
)

pytestmark = pytest.mark.usefixtures("images")


def files_in(image):
    """Those that the base image lacks."""

    def listing(name):
        find = ["--entrypoint", "find", name, "/", "-xdev", "-not", "-type", "d"]
        return set(docker("run", "--rm", "--user", 0, *find).splitlines())

    return listing(image) - listing(BASE_IMAGE)


@pytest.mark.parametrize("image", [WORKER_IMAGE, TRAINER_IMAGE])
def test_an_image_adds_only_solvent_and_is_not_root(image):
    added = files_in(image)
    assert [name for name in added if not name.startswith("/opt/solvent/")] == []
    assert all(name.startswith("/opt/solvent/bin/solvent") for name in added if "/bin/" in name)
    assert docker("run", "--rm", "--entrypoint", "id", image, "-u") == "10001"
    assert re.fullmatch(r"solvent-\w+ [\d.]+", docker("run", "--rm", image, "--version"))


def test_the_worker_is_small():
    assert [name for name in files_in(WORKER_IMAGE) if re.search("torch|mkl|arrow", name)] == []
    assert inspect(WORKER_IMAGE)["Size"] - inspect(BASE_IMAGE)["Size"] <= 200e6


def test_a_source_change_keeps_the_dependencies(tmp_path):
    ignored = shutil.ignore_patterns(".deps", ".git", "build", "build-*")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    # An edit that ends the build as soon as it is read, and so spares a compile.
    (source / "cli/CMakeLists.txt").write_text('message(FATAL_ERROR "the edit was seen")')
    flags = [
        "--build-arg",
        f"BASE_IMAGE={BASE_IMAGE}",
        "--build-arg",
        f"BUILDER_IMAGE={BUILDER_IMAGE}",
    ]
    flags += ["--progress", "plain", "--file", source / "deploy/Dockerfile", "--target", "worker"]
    log = run(TOOLS / "docker-buildx", "build", *flags, source, check=False).stderr
    assert "the edit was seen" in log
    step = re.search(r"^(#\d+) .*install_toolchain build", log, re.MULTILINE)[1]
    assert f"{step} CACHED" in log
    assert "Installing environment.yml" not in log
