"""What it costs to solve through a Python function, and what a second process adds."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.common import Row
from benchmarks.installed import installed_client

SOLVES, SECONDS = 200, 0.05


def seconds_a_solve(processes: int) -> float:
    def work(costs: Any) -> Any:
        end = time.thread_time() + SECONDS
        while time.thread_time() < end:
            pass
        return costs < 0

    solvent = installed_client()
    oracle = solvent.Oracle(work, variable_names=[f"x{j}" for j in range(100)])
    costs = np.random.default_rng(0).normal(size=(SOLVES, 100))
    with solvent.Client(threads=processes) as client:
        client.solve(oracle, costs[:4])
        start = time.perf_counter()
        solutions = client.solve(oracle, costs)
        seconds = time.perf_counter() - start
    if (solutions.values != (costs < 0)).any():
        raise RuntimeError("the solutions are not the function's")
    return seconds / SOLVES


def rows() -> Iterator[Row]:
    one, two = seconds_a_solve(1), seconds_a_solve(2)
    yield Row("An oracle of 50 ms", 1000 * (one - SECONDS), "ms added a solve", "", "at most", 1)
    detail = f"{1 / two:.1f} solves a second against {1 / one:.1f}"
    yield Row("On two processes", one / two, "times the throughput", detail, "at least", 1.8)
