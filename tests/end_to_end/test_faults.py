"""Workers and trainers that fail. SOLVENT_CHAOS_FAULTS sets the length of the chaos test."""

import os
import random
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from helpers import (
    ENDED,
    ended,
    endless_job,
    job_of,
    knapsack_job,
    metrics_of,
    rpc,
    steps_done,
    submit,
    until,
    weights_of,
    workers_of,
)

from scripts.programs import solvent_json


def is_solving(trainer):
    return any(worker.get("open_batches") for worker in workers_of(trainer))


class Chaos:
    """A trainer with four places for workers, any of which may be empty or frozen."""

    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.draws = random.Random(seed)
        self.workers = [cluster.worker() for _ in range(4)]
        self.addresses = [worker.address for worker in self.workers]
        self.trainer = self.start_trainer()
        self.faults = Counter()

    def start_trainer(self):
        return self.cluster.trainer(self.addresses, "--checkpoint-seconds", 0.05)

    def strike(self):
        place = self.draws.randrange(4)
        worker = self.workers[place]
        fault = self.draws.choice(["kill", "freeze", "drain", "kill the trainer"])
        if fault == "kill the trainer":
            self.trainer.kill()
            self.trainer = self.start_trainer()
        elif fault == "freeze":
            worker.process.send_signal(signal.SIGSTOP)
        else:
            worker.process.send_signal(signal.SIGKILL if fault == "kill" else signal.SIGTERM)
        self.faults[fault] += 1
        time.sleep(self.draws.uniform(0.05, 0.3))
        for other in range(4):
            if self.draws.random() < 0.4:
                self.heal(other)

    def heal(self, place):
        worker = self.workers[place]
        worker.process.send_signal(signal.SIGCONT)
        if worker.process.poll() is not None:
            self.workers[place] = self.cluster.worker(listen=worker.address)
            self.faults["(workers added)"] += 1


def warm_started_job(recipe, **training):
    """On a program large enough for solves to start from the sample's last basis and point."""
    job = {
        "facility_location": {"facilities": 12, "customers": 40},
        "synthetic": {"train_samples": 64, "validation_samples": 8, "test_samples": 8},
        "recipe": recipe,
        "training": {"epochs": 12, "batch_size": 16, **training},
    }
    return {"cost_prediction": job}


CHAOS_JOBS = {
    "plain": knapsack_job(epochs=15, method="METHOD_EXPLICIT"),
    "stale": knapsack_job(epochs=15, method="METHOD_EXPLICIT", staleness=3, solve_ratio=0.5),
    "auto": knapsack_job(epochs=15, method="METHOD_EXPLICIT", recipe="RECIPE_AUTO"),
    "warm starts": warm_started_job("RECIPE_LINEAR", staleness=2),
    "warm starts, auto": warm_started_job("RECIPE_AUTO"),
}


@pytest.mark.parametrize(("name", "seed"), list(zip(CHAOS_JOBS, [0, 2, 1, 0, 2], strict=True)))
def test_chaos_leaves_the_weights_as_they_would_have_been(cluster, name, seed):
    faults = int(os.environ.get("SOLVENT_CHAOS_FAULTS", "12"))
    spec = CHAOS_JOBS[name]
    chaos = Chaos(cluster, seed)
    undisturbed = weights_of(chaos.trainer, submit(chaos.trainer, spec))
    jobs = [submit(chaos.trainer, spec)]
    for _ in range(faults):
        if job_of(chaos.trainer, jobs[-1])["state"] in ENDED:
            jobs.append(submit(chaos.trainer, spec) if workers_of(chaos.trainer) else jobs[-1])
        chaos.strike()
    for place in range(4):
        chaos.heal(place)
    assert {weights_of(chaos.trainer, job) for job in jobs} == {undisturbed}
    assert len(chaos.faults) == 5
    print(f"{len(set(jobs))} jobs under {dict(chaos.faults)}")


def test_with_no_worker_left_a_job_waits_and_says_so(cluster):
    worker = cluster.worker()
    trainer = cluster.trainer([worker.address])
    job_id = submit(trainer, knapsack_job(epochs=100))
    until(lambda: steps_done(trainer, job_id))
    assert worker.stop() == 0
    until(lambda: job_of(trainer, job_id)["progress"].get("waiting_for_workers"))
    cluster.worker(listen=worker.address)
    assert ended(trainer, job_id)["state"] == "JOB_STATE_SUCCEEDED"


def test_a_silent_worker_is_dropped_without_blame(cluster):
    first, second = cluster.worker(), cluster.worker(threads=2)
    second.kill()
    trainer = cluster.trainer([first.address, second.address])
    submit(trainer, endless_job())
    until(lambda: is_solving(trainer))
    first.process.send_signal(signal.SIGSTOP)
    until(lambda: not workers_of(trainer))
    cluster.worker(listen=second.address, threads=2)
    submit(trainer, endless_job())
    # A suspect would have the worker to itself.
    until(lambda: [worker.get("open_batches") for worker in workers_of(trainer)] == [2], seconds=20)


def test_a_solve_survives_five_evictions_and_is_blamed_for_three_crashes_alone(cluster):
    worker = cluster.worker("--drain-seconds", 0.1)
    trainer = cluster.trainer([worker.address])
    job_id = submit(trainer, endless_job())
    # The first crash only makes it run alone.
    for blow in [signal.SIGKILL] + [signal.SIGTERM] * 5 + [signal.SIGKILL] * 3:
        until(lambda: is_solving(trainer))
        assert job_of(trainer, job_id)["state"] == "JOB_STATE_RUNNING"
        worker.process.send_signal(blow)
        worker.process.wait(60)
        until(lambda: not workers_of(trainer))
        worker = cluster.worker("--drain-seconds", 0.1, listen=worker.address)
    assert "crashed 3 workers" in ended(trainer, job_id)["error"]["message"]
    assert weights_of(trainer, submit(trainer, knapsack_job()))

    out = cluster.folder / "out"
    solvent_json("jobs", "download", job_id, "--out", out, "--trainer", trainer.address)
    replay = solvent_json("solve", out / "request-1.txtpb", "--node-limit", 50)
    assert (replay["status"], replay["limit"], len(replay["values"])) == ("LIMIT", "nodes", 62)
    assert replay["bound"] < replay["objective"]


def test_cancelling_frees_the_workers(cluster):
    worker = cluster.worker("--metrics", "127.0.0.1:0")
    trainer = cluster.trainer([worker.address])
    job_id = submit(trainer, endless_job())
    until(lambda: metrics_of(worker)["solvent_busy_share"] == 1)
    rpc(trainer, "CancelJob", job_id=job_id)
    until(lambda: metrics_of(worker)["solvent_busy_share"] == 0)
    assert weights_of(trainer, submit(trainer, knapsack_job()))


def children_of(server):
    threads = Path(f"/proc/{server.process.pid}/task")
    return [pid for path in threads.glob("*/children") for pid in path.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("ending", ["cancel", "terminate", "kill"])
def test_highs_ends_with_its_job_and_with_its_worker(cluster, ending):
    worker = cluster.worker("--drain-seconds", 0)
    trainer = cluster.trainer([worker.address])
    spec = endless_job()
    highs = {"solves": {"engine": "ENGINE_HIGHS"}}
    spec["cost_prediction"] |= {"training": {"epochs": 1, **highs}, "evaluation": highs}
    job_id = submit(trainer, spec)
    until(lambda: children_of(worker))
    children = children_of(worker)
    assert any(map(is_running, children))
    if ending == "cancel":
        rpc(trainer, "CancelJob", job_id=job_id)
    elif ending == "terminate":
        assert worker.stop() == 0
    else:
        worker.kill()
    until(lambda: not any(map(is_running, children)))


def test_a_time_limit_that_fires_is_reported(cluster):
    trainer = cluster.trainer([])
    spec = endless_job()
    limit = {"solves": {"time_limit_seconds": 0.2}}
    spec["cost_prediction"] |= {"training": {"epochs": 1, **limit}, "evaluation": limit}
    result = ended(trainer, submit(trainer, spec))["result"]
    assert int(result["solves"]["hit_time_limit"]) >= 2
    assert result["regrets"]["base_regret_interval"]["high"] == "Infinity"
