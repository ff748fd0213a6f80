"""How ./run sets itself up, and what it says where it cannot."""

import hashlib
import re
import shutil
import subprocess

import pytest

from scripts.programs import ROOT

SCRIPT = ROOT / "scripts/environments.sh"
FAKE_MICROMAMBA = b'#!/bin/sh\nmkdir -p "$5" && echo "$@" >> "$5/../calls"\n'


@pytest.mark.skipif(not shutil.which("curl", path="/usr/bin:/bin"), reason="there is no curl")
@pytest.mark.parametrize("tampered", [False, True])
def test_micromamba_is_fetched_and_checked(tmp_path, tampered):
    release = tmp_path / re.search(r"MICROMAMBA_VERSION=(\S+)", SCRIPT.read_text())[1]
    release.mkdir()
    for platform in ("linux-64", "linux-aarch64"):
        (release / f"micromamba-{platform}").write_bytes(FAKE_MICROMAMBA + b"#" * tampered)
        checksum = hashlib.sha256(FAKE_MICROMAMBA).hexdigest()
        (release / f"micromamba-{platform}.sha256").write_text(checksum + "\n")
    install = f"install_environment build {ROOT / 'environment.yml'}"
    done = subprocess.run(
        ["bash", "-euc", f"source {SCRIPT}; {install}; {install}"],
        cwd=tmp_path,
        env={"PATH": "/usr/bin:/bin", "SOLVENT_MICROMAMBA_RELEASES": tmp_path.as_uri()},
        capture_output=True,
        text=True,
    )
    if tampered:
        assert "does not match its published checksum" in done.stderr
        assert done.returncode == 1
        assert not (tmp_path / ".deps/calls").exists()
    else:
        (call,) = (tmp_path / ".deps/calls").read_text().splitlines()
        assert "--override-channels --channel conda-forge" in call
        assert "coin-or-cbc=2.10.13" in call


def run_with(tmp_path, fake, script, *arguments):
    """./run, on a machine where the program `fake` is that script."""
    (tmp_path / fake).write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / fake).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:/usr/bin:/bin"}
    return subprocess.run(
        [ROOT / "run", *arguments], env=environment, capture_output=True, text=True
    )


def test_macos_is_pointed_to_docker(tmp_path):
    done = run_with(tmp_path, "uname", "echo Darwin", "build")
    assert done.returncode == 1
    assert "docker compose up" in done.stderr


def test_the_deployment_tests_fail_without_an_engine(tmp_path):
    done = run_with(tmp_path, "docker", "exit 1", "test-deploy")
    assert done.returncode == 1
    assert "needs a Docker engine" in done.stderr


@pytest.mark.parametrize(("machine", "platform"), [("x86_64", "64"), ("aarch64", "aarch64")])
def test_the_sysroot_is_the_glibc_that_the_docs_promise(machine, platform):
    script = f"uname() {{ echo {machine}; }}; source {SCRIPT}; packages_in environment.yml"
    packages = subprocess.check_output(["bash", "-euc", script], cwd=ROOT, text=True).split()
    glibc = re.search(r"glibc (\S+) or later", (ROOT / "docs/operating/deployment.md").read_text())[
        1
    ]
    sysroots = [package for package in packages if package.startswith("sysroot")]
    assert sysroots == [f"sysroot_linux-{platform}={glibc}"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a Git checkout")
def test_a_windows_checkout_keeps_the_line_endings(tmp_path):
    files = ["run", "scripts/environments.sh", "environment.yml", "deploy/Dockerfile"]
    files += [str(path.relative_to(ROOT)) for path in ROOT.glob("tests/fixtures/state-1/uploads/*")]
    windows = ["-c", "core.autocrlf=true", "-c", "core.eol=crlf"]
    checkout = ["git", *windows, "checkout-index", f"--prefix={tmp_path}/", *files]
    subprocess.run(checkout, cwd=ROOT, check=True)
    assert [name for name in files if b"\r" in (tmp_path / name).read_bytes()] == []


def test_cuda_replaces_libtorch_alone():
    def packages(*files):
        command = ["bash", "-euc", f"source {SCRIPT}; packages_in {' '.join(files)}"]
        return set(subprocess.check_output(command, cwd=ROOT, text=True).split())

    cuda = packages("environment.yml", "scripts/environments/cuda.yml")
    (replaced,) = packages("environment.yml") - cuda
    assert re.fullmatch(r"libtorch=.*=cpu\*", replaced)
    assert replaced.replace("cpu*", "cuda130*") in cuda


def test_the_builds_compose_and_the_chart_agree_on_the_images_tag():
    def found(pattern, name):
        return set(re.findall(pattern, (ROOT / name).read_text()))

    version = found(r"project\(solvent VERSION (\S+)", "CMakeLists.txt")
    assert found(r"appVersion: (\S+)", "deploy/helm/solvent/Chart.yaml") == version
    for name in ["docker-compose.yml", "deploy/compose/gpu.yml"]:
        assert found(r"SOLVENT_TAG:-([^}]+)", name) == version
    for name in ["docs/operating/deployment.md", "deploy/Dockerfile"]:
        assert found(r" -t \S*solvent-[$\w-]+:?(\S*)", name) == version
