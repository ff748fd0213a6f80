"""How ./run gets micromamba on a machine with no package manager."""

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
