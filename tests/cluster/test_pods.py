"""The committed chart and images, with their pods on a real node."""

import json
import time

import pytest

from tests.cluster.release import Release, documented
from tests.end_to_end.helpers import (
    SERVICE,
    await_steps,
    grpcurl,
    job_of,
    long_job,
    rpc,
    submit,
    until,
    weights_of,
)

# With a small quota, a job lasts for minutes on any host and costs seconds of CPU. Lifting the
# quota then lets it end soon.
SLOW = {"worker.autoscaling.enabled": "false", "worker.resources.limits.cpu": "30m"}
FAST = {"worker.resources.limits.cpu": 1}


@pytest.fixture(scope="module")
def undisturbed(cluster):
    """A job that would take two slow workers 200 seconds, and the weights that it ends with."""
    release = Release(cluster)
    try:
        release.install(SLOW)
        trial = submit(release, long_job(1))
        weights_of(release, trial)
        epoch_seconds = job_of(release, trial)["result"]["timing"]["training_seconds"]
        spec = long_job(round(200 / epoch_seconds))
        release.upgrade(FAST)
        return spec, weights_of(release, submit(release, spec))
    finally:
        release.remove()


def get_status(release, *flags):
    return grpcurl(release.address, f"{SERVICE}/GetStatus", flags=flags)


def evict(release, pod):
    """As `kubectl drain` does."""
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    path = f"/api/v1/namespaces/{release.namespace}/pods/{pod}/eviction"
    release.shell(f"kubectl create --raw {path} --filename -", input=json.dumps(eviction))


def holds_for(seconds, condition):
    deadline = time.monotonic() + seconds
    while condition():
        if time.monotonic() > deadline:
            return True
        time.sleep(2)
    return False


def test_a_job_survives_scaling_eviction_a_lost_trainer_and_an_upgrade(undisturbed, release):
    spec, weights = undisturbed
    release.install(SLOW)
    assert "token is missing or wrong" in get_status(release, "-plaintext").stderr
    job = submit(release, spec)
    release.await_solving_workers(2)
    assert len(json.loads(release.shell(documented("solvent") + " --json").stdout)["workers"]) == 2
    (trainer,) = release.pods("trainer")

    for replicas in (4, 1):
        release.upgrade({"worker.replicas": replicas})
        release.await_solving_workers(replicas)
        await_steps(release, job)

    # It is the only worker, so the job has none until its replacement is ready.
    (worker,) = release.pods("worker")
    evict(release, worker)
    release.await_solving_workers(1)
    assert worker not in release.pods("worker")
    await_steps(release, job)

    assert list(release.pods("trainer")) == [trainer]
    release.shell(f"kubectl delete pod {trainer}")
    release.connect()
    await_steps(release, job)

    # New values replace both kinds of pod, and the token of the installation must still serve.
    before = release.pods("trainer") | release.pods("worker")
    release.upgrade({"trainer.resources.limits.memory": "4Gi", "worker.drainSeconds": 10})
    assert before.keys().isdisjoint(release.pods("trainer") | release.pods("worker"))
    await_steps(release, job)

    assert job_of(release, job)["state"] == "JOB_STATE_RUNNING"
    release.upgrade(FAST | {"worker.replicas": 2})
    assert weights_of(release, job) == weights

    release.remove()
    release.install(SLOW)
    assert weights_of(release, job) == weights


def test_a_job_goes_on_as_tls_and_then_mutual_tls_are_turned_on(undisturbed, release):
    spec, weights = undisturbed
    release.install(SLOW)
    job = submit(release, spec)
    await_steps(release, job)

    for start in ("deploy/make-secrets.sh", "kubectl create secret", "helm upgrade"):
        release.shell(documented(start))
    release.connect()
    secrets = release.folder / "deploy/secrets"
    tls, token = ["-cacert", secrets / "ca.crt"], release.bearer("deploy/secrets/token")
    release.flags = [*tls, *token]
    release.await_solving_workers(2)
    await_steps(release, job)
    earlier_token = release.bearer("token")
    assert "token is missing or wrong" in get_status(release, *tls, *earlier_token).stderr
    assert get_status(release, "-plaintext", "-connect-timeout", 2, *token).returncode != 0

    release.upgrade({"tls.mutual": "true"})
    release.flags += ["-cert", secrets / "tls.crt", "-key", secrets / "tls.key"]
    release.await_solving_workers(2)
    await_steps(release, job)
    assert job_of(release, job)["state"] == "JOB_STATE_RUNNING"
    assert get_status(release, "-connect-timeout", 2, *tls, *token).returncode != 0

    release.upgrade(FAST)
    assert weights_of(release, job) == weights


def test_the_autoscaler_adds_workers_under_load_and_removes_them_afterwards(release):
    limits = {"maxReplicas": 4, "scaleDownSeconds": 10}
    values = {f"worker.autoscaling.{name}": value for name, value in limits.items()}
    release.install(values | {"worker.resources.limits.cpu": "100m"})

    def idle_at_the_minimum():
        status = release.get("hpa solvent-worker")["status"]
        metrics = status.get("currentMetrics") or [{}]
        used = metrics[0].get("resource", {}).get("current", {}).get("averageUtilization")
        return used is not None and used < 60 and len(release.pods("worker")) == 2

    # Starting costs a worker CPU too, and that must not pass for the job's load.
    until(lambda: holds_for(20, idle_at_the_minimum), seconds=180, pause=2)
    job = submit(release, long_job(10_000))
    release.await_solving_workers(4)
    # An upgrade leaves the number of workers to the autoscaler.
    workers = release.pods("worker")
    release.upgrade({"worker.autoscaling.cpuPercent": 59})
    assert release.pods("worker") == workers
    rpc(release, "CancelJob", job_id=job)
    until(idle_at_the_minimum, seconds=180, pause=2)
    release.await_solving_workers(2)

    events = release.get("events --field-selector reason=SuccessfulRescale")["items"]
    reasons = "\n".join(event["message"] for event in events)
    assert "above target" in reasons
    assert "below target" in reasons
