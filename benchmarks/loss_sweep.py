"""Regret and CPU time of every loss: examples/sweeps/losses.txtpb, and the energy data."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import ROOT, Cluster, Json, children_cpu_seconds, solvent_json


def sweep_text() -> str:
    text = (ROOT / "examples/sweeps/losses.txtpb").read_text()
    if (folder := common.data_folder()) is None:
        return text
    model, table = (
        json.dumps(str(Path(folder).resolve() / "energy" / name), ensure_ascii=False)
        for name in ("knapsack-120.lp", "prices.csv")
    )
    files = f"models {{ files {{ path: {model} }} }} table {{ path: {table} }}"
    return f'{text}settings {{ name: "energy" job {{ {files} }} }}\n'


def row_of(cell: Json, detail: str) -> Row:
    key = "base_regret" if cell["generalization_regret"] is None else "generalization_regret"
    error = f"± {100 * cell[key + '_error']:.2f}"
    work = f"`{cell['method']}`, {cell['setting']}"
    return Row(work, 100 * cell[key], "% regret", f"{error}; {detail}")


def rows() -> Iterator[Row]:
    """Each cell is a process of its own, so that its CPU time can be told apart."""
    text = sweep_text()
    methods = re.findall(r'methods \{ name: "(.*?)"', text)
    for setting in re.findall(r'settings \{\s+name: "(.*?)"', text):
        for method in methods:
            with Cluster() as scratch:
                start = children_cpu_seconds()
                cell, least_squares, *_ = solvent_json(
                    *("sweep", scratch.write("losses.txtpb", text), "--out", scratch.folder),
                    *("--setting", setting, "--method", method, "--threads", 1),
                )["cells"]
                seconds = (children_cpu_seconds() - start) / len(cell["job_ids"])
            if method == methods[0]:
                yield row_of(least_squares, "no solver")
            yield row_of(cell, f"{seconds:.1f} s of CPU a job")
