"""The archive, unpacked away from the build."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from scripts.programs import BARE_ENVIRONMENT, BUILD, ROOT, solvent_json

pytestmark = pytest.mark.release

TOOLCHAIN = (ROOT / ".deps/build").resolve()


def output_of(*command, **options):
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, env=BARE_ENVIRONMENT, **options)


@pytest.fixture(scope="module")
def package():
    with tempfile.TemporaryDirectory(suffix=" with spaces") as scratch:
        folder = Path(scratch)
        pack = [TOOLCHAIN / "bin/cpack", "--config", BUILD / "CPackConfig.cmake"]
        # Harder compression would take most of the test's time.
        output_of(*pack, "-B", folder / "packed", "-D", "CPACK_ARCHIVE_COMPRESSION_LEVEL=1")
        (archive,) = (folder / "packed").glob("solvent-*.tar.gz")
        output_of("tar", "-xf", archive, "-C", folder)
        shutil.rmtree(folder / "packed")
        (unpacked,) = folder.iterdir()
        yield unpacked


def test_the_programs_use_nothing_of_the_build(package, cluster):
    for name in ("solvent", "solvent-trainer", "solvent-worker", "solvent-health"):
        version = package.name.split("-")[1]
        assert output_of(package / "bin" / name, "--version") == f"{name} {version}\n"
    assert (package / "share/solvent/proto/solvent/v1/trainer_service.proto").exists()

    listen = ["--listen", "127.0.0.1:0"]
    worker = cluster.start(package / "bin/solvent-worker", *listen)
    flags = ["--state", cluster.state, "--workers", worker.address]
    trainer = cluster.start(package / "bin/solvent-trainer", *listen, *flags)
    job = ["train", package / "share/solvent/examples/knapsack.txtpb", "--epochs", 1]
    job += ["--recipe", "linear", "--method", "explicit"]
    result = output_of(package / "bin/solvent", *job, "--trainer", trainer.address, "--json")
    assert json.loads(result)["weights_sha256"] == solvent_json(*job)["weights_sha256"]
    for server in (worker, trainer):
        loaded = Path(f"/proc/{server.process.pid}/maps").read_text()
        assert f"{package}/lib/solvent/libgrpc" in loaded
        assert str(TOOLCHAIN) not in loaded


def test_it_trains_on_electricity_prices(package, outside_data):
    files = ["--model", "knapsack-120.lp", "--data", "prices.csv"]
    command = [package / "bin/solvent", "train", *files, "--recipe", "linear", "--method", "spo"]
    result = json.loads(output_of(*command, "--json", cwd=outside_data / "energy"))
    assert result["base_regret"] <= 0.072
