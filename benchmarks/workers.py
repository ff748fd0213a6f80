"""Real workers over gRPC: what the wire costs, what a second one gains, and their memory."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import Cluster, children_cpu_seconds

IMPLICIT = "method: METHOD_IMPLICIT evaluation { test_tasks: 1 }"
# The two sides of a row take turns, to meet the same drift in the machine's speed. One job's time
# still varies by a sixth, which is more than either row's margin.
TURNS = 15


def cost_of_the_wire() -> Row:
    job = common.spec(common.FACILITY, IMPLICIT)
    local_seconds = remote_seconds = 0.0
    weights = set()
    for _ in range(TURNS):
        start = children_cpu_seconds()
        weights.add(common.train(job, "--threads", 1)["weights_sha256"])
        middle = children_cpu_seconds()
        with Cluster() as cluster:
            weights.add(common.train(job, "--workers", cluster.worker().address)["weights_sha256"])
        local_seconds += middle - start
        remote_seconds += children_cpu_seconds() - middle
    same = len(weights) == 1
    detail = (
        f"{remote_seconds:.1f} s against {local_seconds:.1f} s in {TURNS} jobs; "
        f"same weights: {same}"
    )
    work = "Facility location through one remote worker"
    ratio = remote_seconds / local_seconds
    return Row(work, ratio, "times the CPU of local threads", detail, "at most", 1.25, same)


def second_worker() -> Row:
    job = common.spec(common.LARGE_FACILITY, IMPLICIT, "training { epochs: 6 }")
    seconds = [0.0, 0.0]
    for count in (1, 2) * TURNS:
        with Cluster() as cluster:
            workers = ",".join(cluster.worker().address for _ in range(count))
            timing = common.train(job, "--workers", workers)["timing"]
            seconds[count - 1] += timing["training_seconds"]
    detail = (
        f"{seconds[1]:.1f} s against {seconds[0]:.1f} s in {TURNS} jobs, "
        f"on {os.cpu_count()} cores in all"
    )
    work = "Facility location 10x30, two one-thread workers"
    return Row(
        work, seconds[0] / seconds[1], "times the throughput of one", detail, "at least", 1.7
    )


def worker_memory() -> Row:
    job = common.spec(common.KNAPSACK, IMPLICIT, "training { epochs: 600 }")
    with Cluster() as cluster, ThreadPoolExecutor() as executor:
        worker = cluster.worker()
        running = executor.submit(common.train, job, "--workers", worker.address)
        samples = []
        while not running.done():
            samples.append(worker.memory_mb())
            time.sleep(0.1)
        peak = worker.memory_mb("VmHWM")
    early, last = samples[len(samples) // 4], samples[-1]
    solves = running.result()["solves"]["solved"]
    detail = f"{early:.0f} MB a quarter of the way, {last:.0f} MB after {solves:,} solves"
    flat = last <= 1.05 * early
    return Row("A worker after a million solves", peak, "MB at most", detail, "at most", 100, flat)


def rows() -> Iterator[Row]:
    yield cost_of_the_wire()
    yield second_worker()
    yield worker_memory()
