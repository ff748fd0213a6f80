"""Single solves against stock CBC, in CPU time."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row


def compare(problem: str, tasks: int, gap: float, engine: str) -> tuple[float, float, int]:
    """Seconds a solve for stock CBC and for the engine, and how many optima differ."""
    report = json.loads(common.tool("solve-bench", problem, tasks, gap, engine).splitlines()[-1])
    return report["seconds"]["stock"], report["seconds"][engine], report["disagreements"]


def describe(stock: float, ours: float, differing: int) -> str:
    return f"{ours * 1e3:.3f} ms against {stock * 1e3:.1f} ms; {differing} optima differ"


def rows() -> Iterator[Row]:
    for work, problem, tasks, gap, engine, target in [
        ("Tuned CBC, knapsack", common.KNAPSACK, 400, 0, "cbc", 10),
        ("Tuned CBC, facility location", common.FACILITY, 200, 0, "cbc", 10),
        ("Tuned CBC, lattice", common.LATTICE, 200, 0, "cbc", 10),
        ("Facility location 10x30, one solve", common.LARGE_FACILITY, 100, 0, "auto", 25),
        ("Lot sizing, one solve to a 1% gap", common.LOT_SIZING, 2, 0.01, "auto", 1),
    ]:
        stock, ours, differing = compare(problem, tasks, gap, engine)
        detail = describe(stock, ours, differing)
        unit = "times stock CBC's speed"
        yield Row(work, stock / ours, unit, detail, "at least", target, differing == 0)

    folder = common.data_folder()
    if folder is None:
        print("MIPLIB is skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    files = sorted(Path(folder, "miplib").glob("*.mps"))
    runs = [compare(str(path), 1, 0, "auto") for path in files]
    stock, ours = sum(run[0] for run in runs), sum(run[1] for run in runs)
    differing = sum(run[2] for run in runs)
    detail = describe(stock, ours, differing)
    work = f"{len(files)} MIPLIB and Netlib files in all"
    yield Row(work, ours / stock, "times stock CBC's time", detail, "at most", 1.5, differing == 0)
