"""The conda package, in a new environment outside the checkout."""

import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from python_client import run

from scripts.conda_package import build_package
from scripts.programs import ROOT


@pytest.mark.release
def test_the_package_alone_runs_the_manuals_first_example():
    with tempfile.TemporaryDirectory() as scratch:
        folder, prefix = Path(scratch), Path(scratch, "environment")
        archive = build_package(folder / "packages")
        record = json.loads((archive.parent / "repodata.json").read_text())["packages"][
            archive.name
        ]
        assert record["sha256"] == hashlib.sha256(archive.read_bytes()).hexdigest()

        script = "source scripts/environments.sh; package_manager"
        manager = run("bash", "-c", script, cwd=ROOT).strip()
        flags = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"]
        # Only conda-forge is asked for anything, and for no more than the package depends on.
        run(manager, "create", *flags, *(s for s in record["depends"] if not s.startswith("__")))
        run(manager, "install", *flags, archive)

        shutil.copytree(prefix / "share/solvent/examples/tutorial", folder / "work")
        manual = (prefix / "share/solvent/docs/guides/python.md").read_text()
        example = re.search(r"```python\n(.*?)```", manual, re.S)[1]
        example += (
            "print(open(f'/proc/{client.connection.private_trainer.process.pid}/maps').read())"
        )
        variables = {"PATH": "/usr/bin:/bin", "HOME": scratch}
        output = run(prefix / "bin/python", "-c", example, cwd=folder / "work", env=variables)
        assert "2026-02-01" in output
        assert (folder / "work/run/report.html").exists()
        assert f"{prefix}/lib/libtorch_cpu" in output
        assert ".deps" not in output
        assert run(prefix / "bin/solvent-worker", "--version", env=variables)
