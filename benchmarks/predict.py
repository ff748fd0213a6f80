"""The CPU time of a warm Predict for one knapsack, against a bare gRPC call and the solve."""

import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.common import Row
from benchmarks.installed import installed_client
from scripts.programs import Cluster, Server

ROUNDS = 5
CALLS = 1000


def cpu_seconds(trainer: Server, calls: list[Callable[[], object]]) -> Any:
    """For each call, in the caller and in the trainer. They take turns, to meet the same load."""
    totals = np.zeros((len(calls), 2))
    for _ in range(ROUNDS):
        for total, call in zip(totals, calls, strict=True):
            call()
            total -= time.process_time(), trainer.cpu_seconds()
            for _ in range(CALLS):
                call()
            total += time.process_time(), trainer.cpu_seconds()
    return totals / (ROUNDS * CALLS)


def measure(work: str, method: str, trainer: Server, client: Any) -> Row:
    grpc = importlib.import_module("grpc")
    messages = importlib.import_module("solvent.v1.trainer_service_pb2")
    job = {"spec": {"cost_prediction": {"knapsack": {"vary_weights": True}}}, "method": method}
    model = client.train(**job, recipe="linear", epochs=1, progress=False)
    plan = client.dry_run(**job)
    solve = min(timed.seconds for timed in plan.timed_solves)
    names = plan.data.feature_names
    row = np.random.default_rng(0).normal(size=len(names))
    table = {"name": "new.csv", "text": f"{','.join(names)}\n{','.join(map(str, row))}\n"}
    request = messages.PredictRequest(model={"job_id": model.job_id}, samples={"table": table})

    # Both calls send and receive bytes, which leaves Python little to do.
    with grpc.insecure_channel(trainer.address) as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        predict = channel.unary_unary("/solvent.v1.TrainerService/Predict")
        sent = request.SerializeToString()
        (decision,) = messages.PredictResponse.FromString(predict(sent)).decisions
        bare, warm = cpu_seconds(trainer, [lambda: check(b""), lambda: predict(sent)])
    detail = (
        f"{warm.sum() * 1e6:.0f} µs against {bare.sum() * 1e6:.0f} µs for a health check and "
        f"{solve * 1e6:.0f} µs to solve; {warm[1] / (bare[1] + solve):.2g} times in the trainer"
    )
    ratio = warm.sum() / (bare.sum() + solve)
    decided = len(decision.result.values) == 40
    return Row(work, ratio, "times a bare call and its solve", detail, "at most", 5, decided)


def rows() -> Iterator[Row]:
    solvent = installed_client()
    with Cluster() as cluster:
        trainer = cluster.trainer([], "--threads", 1)
        client = solvent.Client(trainer.address)
        yield measure("A warm Predict for one knapsack", "implicit", trainer, client)
        yield measure("The same with the GNN", "explicit", trainer, client)
