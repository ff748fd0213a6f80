import json
import random
import subprocess
import time
import urllib.request

from scripts.programs import BARE_ENVIRONMENT, ROOT, SOLVENT

SERVICE = "solvent.v1.TrainerService"
ENDED = {"JOB_STATE_SUCCEEDED", "JOB_STATE_FAILED", "JOB_STATE_CANCELLED"}


def grpcurl(address, *words, request=None, flags=("-plaintext",)):
    command = ["grpcurl", *map(str, flags), "-max-time", "120", "-d", "@", address, *words]
    return subprocess.run(command, input=json.dumps(request or {}), capture_output=True, text=True)


def rpc(trainer, method, **request):
    """A trainer that needs TLS or a token has grpcurl's flags for them in `flags`."""
    flags = getattr(trainer, "flags", ("-plaintext",))
    done = grpcurl(trainer.address, f"{SERVICE}/{method}", request=request, flags=flags)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(trainer, method, **request):
    done = grpcurl(trainer.address, f"{SERVICE}/{method}", request=request)
    assert done.returncode != 0, done.stdout
    return done.stderr


def knapsack_job(epochs=1, method="METHOD_IMPLICIT", seed=0, recipe="RECIPE_LINEAR", **training):
    job = {
        "knapsack": {"vary_weights": True},
        "method": method,
        "recipe": recipe,
        "training": {"epochs": epochs, **training},
        "evaluation": {"test_tasks": 1},
    }
    return {"seed": seed, "cost_prediction": job}


def long_job(epochs):
    """Its solves take milliseconds, so that every worker has some in hand when a fault comes."""
    return {
        "cost_prediction": {
            "facility_location": {"task_capacities": {"mean": 10, "stddev": 5}},
            "recipe": "RECIPE_LINEAR",
            "method": "METHOD_IMPLICIT",
            "training": {"epochs": epochs, "staleness": 1},
            "evaluation": {"test_tasks": 1},
        }
    }


def submit(trainer, spec, **more):
    return rpc(trainer, "SubmitJob", spec=spec, **more)["job"]["id"]


def job_of(trainer, job_id):
    return rpc(trainer, "GetJob", job_id=job_id)["job"]


def steps_done(trainer, job_id):
    return int(job_of(trainer, job_id).get("progress", {}).get("steps_done", 0))


def workers_of(trainer):
    return rpc(trainer, "GetStatus").get("workers", [])


def until(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
    return value


def await_steps(trainer, job_id):
    before = steps_done(trainer, job_id)
    until(lambda: steps_done(trainer, job_id) > before)


def ended(trainer, job_id):
    until(lambda: job_of(trainer, job_id)["state"] in ENDED, seconds=600)
    return job_of(trainer, job_id)


def weights_of(trainer, job_id):
    job = ended(trainer, job_id)
    assert job["state"] == "JOB_STATE_SUCCEEDED", job.get("error")
    return job["result"]["weights_sha256"]


def start_solvent(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [SOLVENT, *map(str, arguments)]
    return subprocess.Popen(command, text=True, cwd=ROOT, env=BARE_ENVIRONMENT, **pipes)


def metrics_of(server):
    """The server was started with `--metrics 127.0.0.1:0`."""
    port = server.log.read_text().split("metrics on port ")[1].split()[0]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    lines = opener.open(f"http://127.0.0.1:{port}/metrics").read().decode().splitlines()
    pairs = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    return {name: float(value) for name, value in pairs}


def endless_job():
    """A market split problem, whose first true optimum takes longer than any test."""
    draws = random.Random(0)
    rows = [[draws.randint(1, 99) for _ in range(50)] for _ in range(6)]
    lines = ["Minimize", " + ".join(f"under{i} + over{i}" for i in range(6)), "Subject To"]
    for i, row in enumerate(rows):
        terms = " + ".join(f"{weight} x{j}" for j, weight in enumerate(row))
        lines.append(f"{terms} + under{i} - over{i} = {sum(row) // 2}")
    lines += ["Binary", " ".join(f"x{j}" for j in range(50)), "End"]
    job = {
        "models": {"files": [{"name": "split.lp", "text": "\n".join(lines)}]},
        "table": {"name": "split.csv", "text": "day,under0\n1,1\n2,2\n"},
        "recipe": "RECIPE_LINEAR",
        "training": {"epochs": 1},
    }
    return {"cost_prediction": job}
