"""Whole default jobs: their CPU beside an earlier build's, and their gain from a second core."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row
from benchmarks.planning import default_job
from benchmarks.real_series import DEMANDS
from scripts.programs import Cluster


def beside_earlier_build(name: str, *job: object) -> Iterator[Row]:
    with Cluster() as scratch:
        before = common.earlier_seconds("train", *job, "--state", scratch.state)
    if before is None:
        print(f"{name} is skipped: SOLVENT_EARLIER_BUILD_DIR is not set", file=sys.stderr)
        return
    result, seconds = default_job(*job)
    detail = f"{seconds:.1f} s against {before:.1f}; regret {result['absolute_regret']:.4g}"
    yield Row(name, seconds / before, "times the earlier build's CPU", detail, "at most", 0.5)


def second_core(name: str, *job: object) -> Row:
    cores = os.sched_getaffinity(0)
    seconds, weights = [], set()
    try:
        for count in (1, 2):
            os.sched_setaffinity(0, sorted(cores)[:count])
            start = time.monotonic()
            weights.add(default_job(*job)[0]["weights_sha256"])
            seconds.append(time.monotonic() - start)
    finally:
        os.sched_setaffinity(0, cores)
    one, two = seconds
    work, detail = f"{name} on two cores", f"{two:.1f} s against {one:.1f}"
    return Row(work, one / two, "times as fast", detail, "at least", 1.7, sound=len(weights) == 1)


def rows() -> Iterator[Row]:
    yield from beside_earlier_build("The scheduling example", "examples/scheduling.txtpb")
    if (data := common.data_folder()) is None:
        print("jobs' real cases are skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    battery, bakery = Path(data, "real/battery"), Path(data, "real/bakery")
    job = ["--model", battery / "battery.lp", "--cost-map", battery / "map.csv"]
    job += ["--data", battery / "history.csv"]
    yield from beside_earlier_build("The battery", *job)
    yield second_core("The battery", *job)
    yield second_core(
        "The bakery", "--model", bakery / "bake.lp", "--data", bakery / "sales.csv.gz", *DEMANDS
    )
