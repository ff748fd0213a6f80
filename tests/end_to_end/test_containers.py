"""What the servers offer to containers: a health port, and flags from the environment."""

import subprocess
import time

import pytest

from scripts.programs import BARE_ENVIRONMENT, BUILD, solvent
from tests.end_to_end.helpers import endless_job, grpcurl, submit, until, workers_of


def program(name, *arguments, **variables):
    command = [BUILD / "bin" / name, *arguments]
    environment = BARE_ENVIRONMENT | variables
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=60)


def health_address(server):
    return "127.0.0.1:" + server.log.read_text().split("health on port ")[1].split()[0]


def test_a_worker_that_drained_is_not_called_out_of_reach(cluster):
    worker = cluster.worker()
    trainer = cluster.trainer([worker.address])
    until(lambda: workers_of(trainer))
    assert worker.stop() == 0
    # The trainer tries the address several times meanwhile.
    time.sleep(0.5)
    assert f"{worker.address} left: it drained" in trainer.log.read_text()
    assert "out of reach" not in trainer.log.read_text()


def test_the_health_port_answers_nothing_else_and_shows_a_drain(cluster):
    worker = cluster.worker("--health", "127.0.0.1:0", "--drain-seconds", 600)
    trainer = cluster.trainer([worker.address], "--health", "127.0.0.1:0")
    for server in (worker, trainer):
        assert program("solvent-health", health_address(server)).returncode == 0
        assert "Unauthenticated" in grpcurl(health_address(server), "list").stderr

    submit(trainer, endless_job())
    until(lambda: workers_of(trainer)[0].get("open_batches"))
    worker.process.terminate()
    until(lambda: "is not serving" in program("solvent-health", health_address(worker)).stderr)
    worker.kill()
    assert program("solvent-health", health_address(worker)).returncode == 1
    assert trainer.stop() == 0


def test_a_busy_health_port_is_an_error(cluster):
    taken = health_address(cluster.worker("--health", "127.0.0.1:0"))
    done = program("solvent-worker", "--listen", "127.0.0.1:0", "--health", taken)
    assert (done.returncode, "the port is in use" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flags", "threads"), [([], 3), (["--threads", 2], 2), (["--threads=1"], 1)]
)
def test_flags_outrank_the_environment(cluster, flags, threads):
    variables = ["SOLVENT_LISTEN=127.0.0.1:0", "SOLVENT_THREADS=3", "SOLVENT_TOKEN_FILE="]
    worker = cluster.start("env", *variables, BUILD / "bin/solvent-worker", *flags)
    trainer = cluster.trainer([worker.address])
    assert until(lambda: workers_of(trainer))[0]["threads"] == threads


def test_a_bad_value_in_the_environment_is_refused(tmp_path):
    done = program("solvent-trainer", SOLVENT_STATE=str(tmp_path), SOLVENT_DEVICE="gpu")
    assert done.returncode == 2
    assert "--device: gpu not in" in done.stderr


def test_the_cpu_build_says_how_to_get_a_gpu():
    done = solvent("train", "examples/knapsack.txtpb", "--device", "cuda")
    assert done.returncode == 1
    assert "./run build-cuda" in done.stderr
