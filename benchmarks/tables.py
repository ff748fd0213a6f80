"""Loading a table of a million rows, against Arrow's own reader on the same file."""

import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import Cluster, Json

ROWS = 1_000_000
FEATURES = [f"f{i}" for i in range(8)]
REPEATS = 3


def knapsack(variables: list[str]) -> str:
    total = " + ".join(variables)
    return f"Maximize\n {total}\nSubject To\n {total} <= 3\nBinary\n {' '.join(variables)}\nEnd\n"


def write_wide(path: Path, variables: list[str]) -> None:
    """Every digit of each number, as pandas writes them."""
    draw = random.Random(0)
    cells = [repr(draw.gauss(50, 20)) for _ in range(100_000)]
    with path.open("w") as file:
        print(*FEATURES, *variables, sep=",", file=file)
        for _ in range(ROWS):
            file.write(",".join(draw.choices(cells, k=len(FEATURES) + len(variables))) + "\n")


def write_long(path: Path, variables: list[str]) -> None:
    """Two decimals, as in a market's data."""
    draw = random.Random(0)
    cells = [f"{draw.gauss(500, 200):.2f}" for _ in range(100_000)]
    with path.open("w") as file:
        print("sample", "variable", *FEATURES, "cost", sep=",", file=file)
        for row in range(ROWS):
            sample, variable = divmod(row, len(variables))
            numbers = ",".join(draw.choices(cells, k=len(FEATURES) + 1))
            file.write(f"{sample},{variables[variable]},{numbers}\n")


def write_dated(path: Path, variables: list[str]) -> None:
    """Two decimals, beside an id and a time that never repeat, and a label."""
    draw = random.Random(0)
    cells = [f"{draw.gauss(500, 200):.2f}" for _ in range(100_000)]
    with path.open("w") as file:
        print("id", "time", "sky", *FEATURES, *variables, sep=",", file=file)
        for row in range(ROWS):
            time = datetime(2020, 1, 1) + timedelta(minutes=5 * row)
            numbers = ",".join(draw.choices(cells, k=len(FEATURES) + len(variables)))
            file.write(f"{row},{time},{draw.choice(['sun', 'rain', 'fog'])},{numbers}\n")


def compare(what: str, table: Path, model: Path) -> Iterator[Row]:
    def load(*files: Path) -> Json:
        result: Json = json.loads(common.tool("load-table", *files))
        return result

    runs = [(load(table), load(table, model)) for _ in range(REPEATS)]
    arrow = min(theirs["seconds"] for theirs, _ in runs)
    seconds = min(ours["seconds"] for _, ours in runs)
    work = f"Loading a {what} table of a million rows ({table.stat().st_size / 1e6:.0f} MB)"
    detail = f"{seconds:.2f} CPU s against {arrow:.2f}"
    yield Row(work, seconds / arrow, "times Arrow's time", detail, "at most", 3)
    peak = max(ours["megabytes"] for _, ours in runs)
    numbers = runs[0][1]["numbers"] * 8 / 1e6
    detail = f"{peak:.0f} MB at the peak for {numbers:.0f} MB of features and costs"
    yield Row(work, peak / numbers, "times its numbers' memory", detail, "at most", 4)


def rows() -> Iterator[Row]:
    tables = [("wide", write_wide, 8), ("long", write_long, 50), ("dated", write_dated, 8)]
    for what, write, count in tables:
        with Cluster() as scratch:
            variables = [f"item{i}" for i in range(count)]
            model = scratch.write("model.lp", knapsack(variables))
            table = scratch.folder / "table.csv"
            write(table, variables)
            yield from compare(f"{what} CSV", table, model)
            if what == "wide":
                common.tool("load-table", table, table.with_suffix(".parquet"))
                yield from compare("wide Parquet", table.with_suffix(".parquet"), model)
