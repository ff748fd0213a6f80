"""The committed Compose file and its overrides, on a real engine."""

import json
import os
import shutil
import time
import urllib.parse
import urllib.request
from datetime import datetime

import pytest

from scripts.programs import ROOT
from tests.deploy.engine import (
    BASE_IMAGE,
    PYTHON_IMAGE,
    TAG,
    TOOLS,
    WORKER_IMAGE,
    Stack,
    docker,
    free_port,
    inspect,
    run,
)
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
    workers_of,
)

pytestmark = pytest.mark.usefixtures("images")

QUICK_JOB = ["train", "examples/knapsack.txtpb", "--recipe", "linear", "--epochs", 1]


def address_of(container):
    (network,) = inspect(container)["NetworkSettings"]["Networks"].values()
    return f"{network['IPAddress']}:50052"


def solves_by_worker(stack):
    return {worker["address"]: int(worker.get("solves", 0)) for worker in workers_of(stack)}


def test_a_job_survives_scaling_a_partition_and_a_restart():
    with Stack() as stack:
        stack.up()
        (trainer,) = stack.containers("trainer")
        (published,) = inspect(trainer)["NetworkSettings"]["Ports"]["50051/tcp"]
        assert published["HostIp"] == "127.0.0.1"
        started = inspect(trainer)["State"]["StartedAt"]
        first_two = stack.containers("worker")
        assert len(first_two) == 2

        # The faults take a fixed time, so the job is sized to outlast them on any host.
        trial = submit(stack, long_job(5))
        weights_of(stack, trial)
        epoch_seconds = job_of(stack, trial)["result"]["timing"]["training_seconds"] / 5
        spec = long_job(round(45 / epoch_seconds))
        job = submit(stack, spec)
        await_steps(stack, job)

        stack.compose("up", "--detach", "--scale", "worker=4")
        new = {
            name: address_of(name) for name in stack.containers("worker") if name not in first_two
        }
        assert len(new) == 2
        for name, address in new.items():
            until(lambda address=address: solves_by_worker(stack).get(address, 0) > 0)
            since = datetime.fromisoformat(inspect(name)["State"]["StartedAt"])
            waited = time.time() - since.timestamp()
            print(f"a new worker had solves within {waited:.1f} s of its start")
            assert waited <= 10
        assert inspect(trainer)["State"]["StartedAt"] == started

        cut, address = new.popitem()
        docker("network", "disconnect", f"{stack.project}_default", cut)
        until(lambda: address not in solves_by_worker(stack))
        await_steps(stack, job)

        stack.compose("up", "--detach", "--scale", "worker=1")
        until(lambda: len(workers_of(stack)) == 1)
        await_steps(stack, job)

        stack.compose("restart", "trainer")
        stack.up("--scale", "worker=1")
        assert job_of(stack, job)["state"] == "JOB_STATE_RUNNING"
        stack.up()
        weights = weights_of(stack, job)

        stack.compose("down")
        stack.up()
        assert weights_of(stack, job) == weights
        assert stack.solvent("jobs", "show", job)["weights_sha256"] == weights

    # With a new volume, so that no stored optimum is shared.
    with Stack() as undisturbed:
        undisturbed.up()
        assert weights_of(undisturbed, submit(undisturbed, spec)) == weights


def test_a_user_brings_files_and_gets_the_model(tmp_path, outside_data):
    for name in ("knapsack-120.lp", "prices.csv"):
        shutil.copy(outside_data / "energy" / name, tmp_path)
    with Stack(SOLVENT_FILES=tmp_path) as stack:
        stack.up()
        files = ["--model", "knapsack-120.lp", "--data", "prices.csv", "--out", "model"]
        result = stack.solvent("train", *files, "--recipe", "linear", "--method", "spo")
    assert result["base_regret"] <= 0.072
    assert result["device"] == "cpu"
    assert b"smp_ea" in (tmp_path / "model/model.pb").read_bytes()


def test_workers_take_their_threads_from_the_quota():
    with Stack(SOLVENT_WORKER_THREADS=3) as stack:
        stack.up("--scale", "worker=1")
        network = ["--network", f"{stack.project}_default", "--network-alias", "worker"]
        limited = docker("run", "--detach", "--cpus", 1, *network, WORKER_IMAGE)
        try:
            until(lambda: len(workers_of(stack)) == 2)
            assert sorted(worker["threads"] for worker in workers_of(stack)) == [1, 3]
        finally:
            docker("rm", "--force", limited)


def test_tls_and_a_token(tmp_path):
    secrets = tmp_path / "secrets"
    with Stack("tls", SOLVENT_SECRETS=secrets) as stack:
        run(ROOT / "deploy/make-secrets.sh", env=stack.environment)
        stack.up()
        assert stack.solvent(*QUICK_JOB)["state"] == "SUCCEEDED"

        def status(*flags):
            return grpcurl(stack.address, f"{SERVICE}/GetStatus", flags=flags)

        tls = ["-cacert", secrets / "ca.crt"]
        token = ["-H", f"authorization: Bearer {(secrets / 'token').read_text().strip()}"]
        assert len(json.loads(status(*tls, *token).stdout)["workers"]) == 2
        assert "token is missing or wrong" in status(*tls).stderr
        assert status("-plaintext", "-connect-timeout", 2, *token).returncode != 0
        # The workers are guarded too.
        own_trainer = ["--workers", "worker:50052", "--worker-tls-ca", "/run/secrets/ca.crt"]
        client = ["run", "--rm", "--entrypoint", "solvent", "solvent", *QUICK_JOB, *own_trainer]
        assert "token is missing or wrong" in stack.compose(*client, check=False).stderr


def test_an_oracles_image_works_beside_the_workers(tmp_path):
    image = f"solvent-delivery:{TAG}"
    build = ["build", "--load", "--tag", image, "--build-arg", f"BASE_IMAGE={PYTHON_IMAGE}"]
    run(TOOLS / "docker-buildx", *build, "--file", ROOT / "examples/delivery/Dockerfile", ROOT)
    export = (
        "import sys; sys.path.append('/src/examples/delivery'); from tour import *;"
        "solvent.Oracle(shortest_tour, variable_names=NAMES).save('tour.oracle');"
        "history(20).to_csv('days.csv', index=False)"
    )
    here = ["--user", os.getuid(), "--volume", f"{tmp_path}:/files", "--workdir", "/files"]
    docker("run", "--rm", *here, "--entrypoint", "python", image, "-c", export)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    variables = {"SOLVENT_ORACLE_IMAGE": image, "SOLVENT_SECRETS": tmp_path / "secrets"}
    with Stack("tls", "oracle", "oracle-tls", SOLVENT_FILES=tmp_path, **variables) as stack:
        run(ROOT / "deploy/make-secrets.sh", env=stack.environment)
        stack.up()
        files = ["--model", "tour.oracle", "--data", "days.csv"]
        result = stack.solvent("train", *files, "--recipe", "linear", "--epochs", 1)
        assert result["state"] == "SUCCEEDED"
        assert stack.solvent(*QUICK_JOB)["state"] == "SUCCEEDED"


def test_prometheus_answers_the_dashboard_and_the_autoscaler(tmp_path):
    # conda-forge's Prometheus stands in for the public image, so that nothing needs to be pulled.
    image = f"solvent-prometheus:{TAG}"
    shutil.copy(TOOLS / "prometheus", tmp_path)
    (tmp_path / "Dockerfile").write_text(
        f'FROM {BASE_IMAGE}\nCOPY prometheus /bin\nENTRYPOINT ["prometheus"]\n'
    )
    run(TOOLS / "docker-buildx", "build", "--load", "--tag", image, tmp_path)
    port = free_port()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def query(expression):
        url = f"http://127.0.0.1:{port}/api/v1/query?query={urllib.parse.quote(expression)}"
        return [float(one["value"][1]) for one in json.load(opener.open(url))["data"]["result"]]

    with Stack("monitoring", SOLVENT_PROMETHEUS_IMAGE=image, SOLVENT_PROMETHEUS_PORT=port) as stack:
        stack.up("trainer", "worker", "prometheus")
        until(lambda: "ready to receive" in stack.compose("logs", "prometheus").stdout)
        until(lambda: query('sum(up{job="worker"})') == [2])
        job = submit(stack, long_job(1000))
        rule = (ROOT / "deploy/helm/prometheus-adapter.yml").read_text().split(">-")[1]
        rule = rule.replace("<<.GroupBy>>", "job").replace("<<.LabelMatchers>>", 'job="trainer"')
        until(lambda: sum(query(rule)) > 0)
        rpc(stack, "CancelJob", job_id=job)
        for panel in json.loads((ROOT / "deploy/monitoring/dashboard.json").read_text())["panels"]:
            for target in panel["targets"]:
                until(lambda target=target: any(value >= 0 for value in query(target["expr"])))


def test_a_bare_folder_name_is_a_folder():
    config = Stack(SOLVENT_FILES="examples").compose("--profile=cli", "config", "--format", "json")
    (files,) = json.loads(config.stdout)["services"]["solvent"]["volumes"]
    assert (files["type"], files["source"]) == ("bind", str(ROOT / "examples"))


def test_the_overrides_combine(tmp_path):
    stack = Stack("gpu", "tls", "monitoring", SOLVENT_SECRETS=tmp_path)
    trainer = json.loads(stack.compose("config", "--format", "json").stdout)["services"]["trainer"]
    assert trainer["build"]["target"] == "trainer-cuda"
    assert trainer["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert {"SOLVENT_DEVICE", "SOLVENT_TLS_KEY", "SOLVENT_WORKERS"} <= set(trainer["environment"])
