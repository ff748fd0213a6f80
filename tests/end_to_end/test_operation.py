"""A trainer beside proxies, backups and other readers, and when it is short of memory."""

import os
import resource
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
import trading
from helpers import ended, job_of, knapsack_job, refusal, rpc, submit, until, weights_of

from scripts.programs import BARE_ENVIRONMENT, BUILD, SOLVENT, Cluster, solvent, solvent_json

QUICK = ["--recipe", "linear", "--epochs", 2]
LONG_JOB = knapsack_job(epochs=150)


@pytest.fixture
def proxy():
    """A socket that answers nothing, and the variables that name it as the proxy."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        yield listener, dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), url)


def first_request(listener):
    with suppress(BlockingIOError), listener.accept()[0] as connection:
        return connection.recv(100)
    return None


def test_workers_and_loopback_never_go_through_a_proxy(cluster, proxy, site):
    listener, variables = proxy
    trainer = cluster.start(
        *("env", *(f"{name}={url}" for name, url in variables.items())),
        *(BUILD / "bin/solvent-trainer", "--listen", "127.0.0.1:0", "--state", cluster.state),
        *("--workers", cluster.worker().address),
    )
    address = trainer.address.replace("127.0.0.1", "localhost")
    command = [SOLVENT, "train", *trading.job_flags(cluster), *QUICK, "--trainer", address]
    subprocess.run(
        list(map(str, command)), env=BARE_ENVIRONMENT | variables, check=True, timeout=120
    )
    script = f"import solvent; solvent.Client('{trainer.address}').read_program('trade.lp')"
    python = {"PATH": os.environ["PATH"], "PYTHONPATH": str(site)} | variables
    subprocess.run([sys.executable, "-c", script], env=python, cwd=cluster.folder, check=True)
    assert first_request(listener) is None


def test_a_distant_trainer_is_reached_through_the_proxy(proxy):
    listener, variables = proxy
    command = [SOLVENT, "status", "--trainer", "trainer.invalid:1"]
    with subprocess.Popen(command, env=BARE_ENVIRONMENT | variables) as caller:
        try:
            assert until(lambda: first_request(listener), 30).startswith(b"CONNECT trainer.invalid")
        finally:
            caller.kill()


def test_a_reader_of_the_job_store_fails_nothing(cluster):
    trainer = cluster.trainer([])
    job_id = submit(trainer, knapsack_job(epochs=100))
    until(lambda: job_of(trainer, job_id)["state"] == "JOB_STATE_RUNNING")
    flags = [*trading.job_flags(cluster), *QUICK, "--trainer", trainer.address]
    with closing(sqlite3.connect(cluster.state / "jobs.db", timeout=60)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM jobs").fetchall()
        later = subprocess.Popen([SOLVENT, "train", *map(str, flags)], env=BARE_ENVIRONMENT)
        until(lambda: (cluster.state / "jobs" / job_id / "report.html").exists())
        time.sleep(2)
        assert job_of(trainer, job_id)["state"] == "JOB_STATE_RUNNING"
        assert later.poll() is None
    assert ended(trainer, job_id)["state"] == "JOB_STATE_SUCCEEDED"
    assert later.wait(120) == 0


def test_a_backup_of_running_jobs_is_restored(cluster):
    trainer = cluster.trainer([], "--checkpoint-seconds", 0.1)
    at = ["--trainer", trainer.address]
    finished = solvent_json("train", *trading.job_flags(cluster), *QUICK, *at)["job_id"]
    data = ["--data", cluster.folder / "history.csv"]
    decisions = solvent_json("predict", finished, *data, *at)
    running = submit(trainer, LONG_JOB)
    until(lambda: list(cluster.state.glob(f"jobs/{running}/checkpoint-*")))

    with Cluster() as other:
        backup = ["backup", other.state, "--state", cluster.state]
        assert solvent_json(*backup)["jobs"] == 2
        assert "is not empty" in solvent(*backup).stderr
        assert {p.name for p in other.state.glob("uploads/*")} == {
            file["upload_id"] for file in files_of(job_of(trainer, finished))
        }
        shown = solvent_json("jobs", "show", running, "--state", other.state)
        assert shown["state"] == "QUEUED"
        restored = other.trainer([])
        assert weights_of(restored, running) == weights_of(trainer, running)
        assert solvent_json("predict", finished, *data, "--trainer", restored.address) == decisions
    assert "has no jobs.db" in solvent("backup", other.state, "--state", cluster.folder).stderr


def files_of(job):
    spec = job["spec"]["cost_prediction"]
    return [*spec["models"]["files"], spec["models"]["cost_map"], spec["table"]]


def test_deleting_a_job_removes_its_files_and_its_text(cluster):
    trainer = cluster.trainer([])
    at = ["--trainer", trainer.address]
    other = solvent_json("train", *trading.job_flags(cluster), *QUICK, *at)["job_id"]
    rows = [row | {"confidential": row["wind"] ** 2} for row in trading.days(50)]
    flags = [*trading.job_flags(cluster, rows), *QUICK, *at, "--name", "confidential"]
    job_id = solvent_json("train", *flags, "--idempotency-key", "confidential")["job_id"]

    def holders():
        files = (path for path in cluster.state.rglob("*") if path.is_file())
        return [path for path in files if b"confidential" in path.read_bytes()]

    assert len(holders()) >= 3
    solvent_json("jobs", "delete", job_id, *at)
    assert holders() == []
    needed = {file["upload_id"] for file in files_of(job_of(trainer, other))}
    assert {path.name for path in cluster.state.glob("uploads/*")} == needed


def test_a_lack_of_memory_in_a_call_is_named_and_logged(cluster):
    trainer = cluster.trainer([])
    rpc(trainer, "PlanJob", spec=knapsack_job())
    if trainer.memory_mb("VmSize") > 1 << 20:
        pytest.skip("a sanitizer has reserved the address space")
    room = int(trainer.memory_mb("VmSize") + 512) << 20
    resource.prlimit(trainer.process.pid, resource.RLIMIT_AS, (room, resource.RLIM_INFINITY))
    spec = knapsack_job()
    spec["cost_prediction"]["knapsack"]["items"] = 400
    spec["cost_prediction"]["synthetic"] = {"train_samples": 1_000_000}
    message = refusal(trainer, "PlanJob", spec=spec)
    assert "ResourceExhausted" in message
    assert "ran out of memory" in message
    assert "PlanJob failed: the trainer ran out of memory" in trainer.log.read_text()
    assert rpc(trainer, "GetStatus")["version"]
