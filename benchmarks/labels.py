"""The default job's memory on tables of many labels, and how soon its forecasters stop."""

import json
import random
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import Row
from benchmarks.tables import knapsack
from scripts.programs import Cluster, solvent, solvent_json

ROWS = 20_000
LABELS = 5_000
ITEMS = [f"item{i}" for i in range(10)]


def write_table(path: Path, is_long: bool, label_columns: int, features: int = 8) -> list[str]:
    """Each cost follows a feature and the labels. Returns the columns of labels."""
    draw = random.Random(0)
    names = [f"kind_{chr(ord('a') + i)}" for i in range(label_columns)]
    effects = [[draw.gauss(0, 1) for _ in range(LABELS + len(ITEMS))] for _ in names]
    numbers = [f"x{i}" for i in range(features)]
    with path.open("w") as file:
        print(
            "sample",
            *numbers,
            *names,
            *["variable", "cost"] if is_long else ITEMS,
            sep=",",
            file=file,
        )
        for row in range(ROWS):
            x = [round(draw.gauss(0, 1), 3) for _ in numbers]
            labels = [draw.randrange(LABELS) for _ in names]
            costs = [
                round(
                    20
                    + x[k % features]
                    + draw.gauss(0, 0.5)
                    + sum(e[label + k] for e, label in zip(effects, labels, strict=True)),
                    3,
                )
                for k in range(len(ITEMS))
            ]
            sample, item = divmod(row, len(ITEMS)) if is_long else (row, 0)
            last = [ITEMS[item], costs[0]] if is_long else costs
            print(sample, *x, *(f"L{label}" for label in labels), *last, sep=",", file=file)
    return names


def memory(is_long: bool, label_columns: int) -> Row:
    with Cluster() as cluster:
        table = cluster.folder / "history.csv"
        names = write_table(table, is_long, label_columns)
        trainer = cluster.trainer([cluster.worker(threads=2).address])
        job = ["--model", cluster.write("plan.lp", knapsack(ITEMS)), "--data", table]
        job += ["--trainer", trainer.address]
        labelled = solvent_json("train", *job, *(f"--categorical={name}" for name in names))[
            "absolute_regret"
        ]
        peak, seconds = trainer.memory_mb("VmHWM"), trainer.cpu_seconds()
        unlabelled = solvent_json("train", *job, *(f"--id={name}" for name in names))[
            "absolute_regret"
        ]
    shape = "long" if is_long else "wide"
    work = f"A {shape} table of {ROWS:,} rows, with {label_columns} x {LABELS:,} labels"
    detail = f"{seconds:.0f} s of CPU; regret {labelled:.3g}, and {unlabelled:.3g} with no labels"
    return Row(work, peak, "MB", detail, "at most", 500, sound=labelled < unlabelled)


def stopping() -> Row:
    """Cancels a job on a table of 1,200 features at several moments of its forecasters' fits."""
    with Cluster() as cluster:
        table = cluster.folder / "history.csv"
        write_table(table, is_long=False, label_columns=0, features=1200)
        trainer = ["--trainer", cluster.trainer([cluster.worker(threads=2).address]).address]
        files = ["--model", cluster.write("plan.lp", knapsack(ITEMS)), "--data", table]
        delays = []
        for seconds in (1, 2, 4, 8, 16):
            job = solvent_json("train", *files, *trainer, "--detach")["job_id"]
            while "forecasters" not in json.dumps(solvent_json("jobs", "show", job, *trainer)):
                time.sleep(0.1)
            time.sleep(seconds)
            start = time.monotonic()
            solvent("jobs", "cancel", job, *trainer).check_returncode()
            solvent("jobs", "watch", job, *trainer)
            delays.append(time.monotonic() - start)
    work = f"Cancelling the forecasters of {ROWS:,} rows and 1,200 features"
    return Row(work, max(delays), "s", f"the longest of {len(delays)} tries", "at most", 1)


def rows() -> Iterator[Row]:
    for is_long in (False, True):
        for label_columns in (1, 3):
            yield memory(is_long, label_columns)
    yield stopping()
