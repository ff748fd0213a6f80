"""Jobs over their whole life, across restarts of the trainer."""

import json
import resource
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import (
    SERVICE,
    ended,
    endless_job,
    grpcurl,
    job_of,
    knapsack_job,
    metrics_of,
    refusal,
    rpc,
    start_solvent,
    steps_done,
    submit,
    until,
    weights_of,
)

from scripts.programs import ROOT, solvent, solvent_json

LONG_JOB = knapsack_job(epochs=30, method="METHOD_EXPLICIT")


def test_cancel_resume_download_and_delete(cluster):
    trainer = cluster.trainer([])
    at = ["--trainer", trainer.address]
    job_id = submit(trainer, {**LONG_JOB, "name": "red\x1b[31m"})
    until(lambda: steps_done(trainer, job_id))
    assert "cancel it first" in refusal(trainer, "DeleteJob", job_id=job_id)
    assert rpc(trainer, "CancelJob", job_id=job_id)["job"]["state"] == "JOB_STATE_CANCELLED"
    assert solvent("jobs", "watch", job_id, *at).returncode == 1
    assert r"red\x1b[31m" in solvent("jobs", "list", *at).stdout

    resumed = solvent_json("jobs", "resume", job_id, *at)
    assert resumed["weights_sha256"] == weights_of(trainer, submit(trainer, LONG_JOB))
    assert solvent_json("jobs", "show", job_id, *at) == resumed
    solvent_json("jobs", "download", job_id, "--out", cluster.folder / "out", *at)
    stored = cluster.state / "jobs" / job_id
    assert (cluster.folder / "out/model.pb").read_bytes() == (stored / "model.pb").read_bytes()
    assert "NotFound" in refusal(trainer, "DownloadFile", job_id=job_id, name="../../jobs.db")

    solvent_json("jobs", "delete", job_id, *at)
    assert not stored.exists()
    assert solvent("jobs", "show", job_id, *at).returncode == 2


def test_watch_resumes_from_an_offset(cluster):
    trainer = cluster.trainer([])
    request = {"job_id": submit(trainer, knapsack_job(epochs=20)), "epoch_offset": 15}
    stream = grpcurl(trainer.address, f"{SERVICE}/WatchJob", request=request).stdout
    messages = json.loads("[" + stream.replace("}\n{", "},{") + "]")
    epochs = [report["epoch"] for message in messages for report in message.get("epochs", [])]
    assert epochs == [16, 17, 18, 19, 20]


def test_an_acknowledged_job_and_its_key_survive_a_kill(cluster):
    trainer = cluster.trainer([])
    job_id = submit(trainer, LONG_JOB, idempotency_key="monday")
    trainer.kill()
    trainer = cluster.trainer([])
    assert submit(trainer, LONG_JOB, idempotency_key="monday") == job_id
    other = refusal(trainer, "SubmitJob", spec=knapsack_job(), idempotency_key="monday")
    assert "AlreadyExists" in other
    assert ended(trainer, job_id)["state"] == "JOB_STATE_SUCCEEDED"
    with pytest.raises(RuntimeError, match="locked by another trainer"):
        cluster.trainer([])


def test_a_hundred_jobs_from_twenty_clients_finish_exactly_once(cluster):
    trainer = cluster.trainer([cluster.worker().address, cluster.worker().address])

    def submit_numbered(number):
        return submit(trainer, knapsack_job(seed=number // 2), idempotency_key=str(number // 2))

    with ThreadPoolExecutor(20) as clients:
        ids = list(clients.map(submit_numbered, range(200)))
    assert ids[::2] == ids[1::2]
    assert len({weights_of(trainer, job_id) for job_id in set(ids)}) == 100
    first_page = rpc(trainer, "ListJobs", page_size=60)
    rest = rpc(trainer, "ListJobs", page_token=first_page["next_page_token"])
    assert sorted(job["id"] for job in first_page["jobs"] + rest["jobs"]) == sorted(set(ids))
    log = trainer.log.read_text()
    assert all(log.count(f"job {job_id}: running") == 1 for job_id in ids)


def test_the_command_outlasts_a_restart_and_a_damaged_checkpoint(cluster):
    trainer = cluster.trainer([], "--checkpoint-seconds", 0.1)
    job_file = cluster.write("job.json", json.dumps(LONG_JOB))
    command = start_solvent("train", job_file, "--json", "--trainer", trainer.address)
    until(lambda: len(list(cluster.state.glob("jobs/*/checkpoint-*"))) >= 2)
    assert trainer.stop() == 0
    newest = max(cluster.state.glob("jobs/*/checkpoint-*"))
    newest.write_bytes(newest.read_bytes()[:-9])
    trainer = cluster.trainer([], listen=trainer.address)
    output, errors = command.communicate(timeout=120)
    assert json.loads(output)["weights_sha256"] == weights_of(trainer, submit(trainer, LONG_JOB))
    assert f"{newest.name} is damaged" in errors


@pytest.mark.parametrize("own_trainer", [False, True])
def test_ctrl_c_says_what_became_of_the_job(cluster, own_trainer):
    at = ["--state", cluster.state] if own_trainer else ["--trainer", cluster.trainer([]).address]
    command = start_solvent("train", cluster.write("job.json", json.dumps(endless_job())), *at)
    job_id = command.stderr.readline().split()[1]
    command.send_signal(signal.SIGINT)
    errors = command.stderr.read()
    assert command.wait(60) == 1
    assert (f"solvent jobs resume {job_id}" if own_trainer else "keeps running") in errors
    state = solvent_json("jobs", "show", job_id, *at)["state"]
    assert state == ("CANCELLED" if own_trainer else "RUNNING")


def test_a_job_that_cannot_write_fails_clearly_and_resumes(cluster):
    trainer = cluster.trainer([], "--checkpoint-seconds", 0.1)
    job_id = submit(trainer, LONG_JOB)
    until(lambda: list(cluster.state.glob("jobs/*/checkpoint-*")))
    # Neither a checkpoint nor the job store's journal fits, as on a full disk.
    resource.prlimit(trainer.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    assert "the checkpoint failed: cannot write" in ended(trainer, job_id)["error"]["message"]
    resource.prlimit(trainer.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    rpc(trainer, "ResumeJob", job_id=job_id)
    assert weights_of(trainer, job_id) == weights_of(trainer, submit(trainer, LONG_JOB))


def test_a_job_that_the_trainer_keeps_dying_in_fails_alone(cluster):
    trainer = cluster.trainer([], "--max-running-jobs", 1)
    culprit = submit(trainer, endless_job())
    bystander = submit(trainer, knapsack_job())
    for _ in range(5):
        until(lambda running=trainer: job_of(running, culprit)["state"] == "JOB_STATE_RUNNING")
        trainer.kill()
        trainer = cluster.trainer([], "--max-running-jobs", 1)
    assert "died 5 times" in ended(trainer, culprit)["error"]["message"]
    assert ended(trainer, bystander)["state"] == "JOB_STATE_SUCCEEDED"


def test_a_state_folder_of_format_1_opens_whole(cluster):
    fixture = ROOT / "tests/fixtures/state-1"
    shutil.copytree(fixture, cluster.state)
    trainer = cluster.trainer([])
    jobs = {job["spec"]["name"]: job for job in rpc(trainer, "ListJobs")["jobs"]}
    finished, stopped = jobs["finished"], jobs["stopped"]
    out = cluster.folder / "out"
    solvent_json("jobs", "download", finished["id"], "--out", out, "--trainer", trainer.address)
    stored = fixture / "jobs" / finished["id"] / "model.pb"
    assert (out / "model.pb").read_bytes() == stored.read_bytes()

    # It goes on from its checkpoint and its uploads. Rounding may differ on this processor.
    rpc(trainer, "ResumeJob", job_id=stopped["id"])
    resumed = ended(trainer, stopped["id"])
    assert resumed["notes"] == stopped["notes"]
    assert (
        resumed["result"]["solves"]["from_known_solutions"]
        == finished["result"]["solves"]["from_known_solutions"]
    )
    stored_regrets = finished["result"]["regrets"]
    regrets = {key: resumed["result"]["regrets"][key] for key in stored_regrets}
    assert regrets == pytest.approx(stored_regrets, abs=0.01)


@pytest.mark.parametrize("name", ["jobs.db", "optima.db"])
def test_state_from_a_newer_version_is_refused(cluster, name):
    cluster.trainer([]).stop()
    sqlite3.connect(cluster.state / name).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(RuntimeError, match=f"{name} has format version 2, from a newer Solvent"):
        cluster.trainer([])


def test_metrics_and_status_count_the_solves(cluster):
    worker = cluster.worker("--metrics", "127.0.0.1:0", threads=2)
    trainer = cluster.trainer([worker.address], "--metrics", "127.0.0.1:0")
    solved = int(ended(trainer, submit(trainer, knapsack_job()))["result"]["solves"]["solved"])
    for metrics in (metrics_of(worker), metrics_of(trainer)):
        assert metrics['solvent_solves_total{engine="knapsack",status="optimal"}'] == solved
        assert metrics["solvent_solve_seconds_count"] == solved
        assert metrics["solvent_queue_depth"] == metrics["solvent_busy_share"] == 0
    (status,) = solvent_json("status", "--trainer", trainer.address)["workers"]
    assert (status["address"], status["threads"], status["solves"]) == (worker.address, 2, solved)
