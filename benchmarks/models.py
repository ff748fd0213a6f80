"""Reading a model file of 100 MB, against HiGHS's readers and against a file a quarter the size."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import Cluster, Json

ENTRIES_A_LINE = 10


def name_of(index: int) -> str:
    return f"ship({index // 1000:04},{index % 1000:03})"


def entries(count: int, draw: random.Random) -> list[tuple[int, str]]:
    return [(i, f"{draw.uniform(1, 99):.3f}") for i in draw.sample(range(count), ENTRIES_A_LINE)]


def write_lp(path: Path, count: int) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        file.write("Minimize\n cost:\n")
        file.writelines(f" + {draw.randint(1, 99)} {name_of(j)}\n" for j in range(count))
        file.write("Subject To\n")
        for row in range(count):
            terms = " + ".join(f"{value} {name_of(j)}" for j, value in entries(count, draw))
            file.write(f" need{row:07}: {terms} >= 1\n")
        file.write("Bounds\n")
        file.writelines(f" {name_of(j)} <= 9\n" for j in range(count))
        file.write("End\n")


def write_mps(path: Path, count: int) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        file.write("NAME large\nROWS\n N cost\n")
        file.writelines(f" G need{row:07}\n" for row in range(count))
        file.write("COLUMNS\n")
        for j in range(count):
            name = name_of(j)
            file.write(f" {name} cost {draw.randint(1, 99)}\n")
            file.writelines(f" {name} need{i:07} {value}\n" for i, value in entries(count, draw))
        file.write("RHS\n")
        file.writelines(f" rhs need{row:07} 1\n" for row in range(count))
        file.write("BOUNDS\n")
        file.writelines(f" UP bnd {name_of(j)} 9\n" for j in range(count))
        file.write("ENDATA\n")


def read(reader: str, path: Path) -> Json:
    runs: list[Json] = [json.loads(common.tool("read-model", reader, path)) for _ in range(2)]
    return min(runs, key=lambda run: run["seconds"])


def rows() -> Iterator[Row]:
    for ending, write, count in [("lp", write_lp, 352_000), ("mps", write_mps, 232_000)]:
        with Cluster() as scratch:
            small, large = (scratch.folder / f"{size}.{ending}" for size in ("small", "large"))
            write(small, count // 4)
            write(large, count)
            quarter, ours, highs = (
                read("solvent", small),
                read("solvent", large),
                read("highs", large),
            )
            work = f"Reading an {ending.upper()} file of {large.stat().st_size / 1e6:.0f} MB"
        same = ours["entries"] == highs["entries"]
        for key, unit, what in [("seconds", "CPU s", "time"), ("megabytes", "MB", "memory")]:
            detail = f"{ours[key]:.3g} {unit} against {highs[key]:.4g}"
            if key == "seconds":
                yield Row(
                    work, ours[key] / highs[key], "of HiGHS's time", detail, "at most", 1, same
                )
            else:
                yield Row(work, ours[key] / highs[key], "of HiGHS's memory", detail)
            # Linear growth is 4, and a larger table of names misses the processor's cache more.
            growth = f"times the {what} of a quarter the size"
            detail = f"{ours[key]:.3g} {unit} against {quarter[key]:.3g}"
            yield Row(work, ours[key] / quarter[key], growth, detail, "at most", 6)
