"""The Tree Mover's Distance: its speed, and how well it tells unfamiliar tasks."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import spearmanr

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import Cluster, children_cpu_seconds, solvent_json

Array: TypeAlias = NDArray[np.float64]
# Features with a last row of zeros for the blank node, and each node's neighbours.
Graph: TypeAlias = tuple[Array, list[list[int]]]

PASCAL_WEIGHTS = (1 / 3, 1, 3)
ITEMS = 40
FEATURES = 5
NEW_TASKS = 100


def read_graphs(folder: Path) -> list[Graph]:
    owners, labels, edges = (
        np.loadtxt(folder / f"{folder.name}_{part}.txt", dtype=int, delimiter=",")
        for part in ("graph_indicator", "node_labels", "A")
    )
    graphs = []
    for owner in np.unique(owners):
        nodes = np.flatnonzero(owners == owner)
        one_hot = np.eye(labels.max() + 1)[labels[nodes]]
        neighbours = [(edges[edges[:, 0] == node + 1, 1] - 1 - nodes[0]).tolist() for node in nodes]
        graphs.append((np.pad(one_hot, ((0, 1), (0, 0))), [*neighbours, []]))
    return graphs


def transport(costs: Array, left: list[int], right: list[int]) -> float:
    size = max(len(left), len(right))
    padded = [side + [-1] * (size - len(side)) for side in (left, right)]
    square = costs[np.ix_(*padded)]
    return float(square[linear_sum_assignment(square)].sum())


def plain_distance(a: Graph, b: Graph) -> float:
    roots = np.linalg.norm(a[0][:, None] - b[0][None], axis=2)
    trees = roots
    for weight in PASCAL_WEIGHTS:
        trees = roots + weight * np.array([[transport(trees, u, v) for v in b[1]] for u in a[1]])
    return transport(trees, list(range(len(a[1]) - 1)), list(range(len(b[1]) - 1)))


def speed_row(folder: Path) -> Row:
    start = children_cpu_seconds()
    pairs = solvent_json("distance", folder, folder, "--depth", 4, "--pairs")["pairs"]
    ours = children_cpu_seconds() - start
    graphs = read_graphs(folder)
    upper = np.triu_indices(len(graphs), 1)
    start = time.process_time()
    plain = [plain_distance(graphs[i], graphs[j]) for i, j in zip(*upper, strict=True)]
    theirs = time.process_time() - start
    error = np.abs(np.reshape(pairs, (len(graphs), -1))[upper] - plain).max()
    detail = f"{ours:.1f} s of CPU against {theirs:.0f} s; they differ by at most {error:.0e}"
    unit = "times NumPy and SciPy's speed"
    return Row(
        "All pairs of MUTAG at depth 4", theirs / ours, unit, detail, "at least", 20, error < 1e-9
    )


def knapsack_text(weights: Array) -> str:
    load = " ".join(f"{weight:+.6f} item{i}" for i, weight in enumerate(weights))
    items = " ".join(f"item{i}" for i in range(ITEMS))
    row = f"load: {load} <= {weights.sum() / 2}"
    return f"Maximize\n0 item0\nSubject To\n{row}\nBinary\n{items}\nEnd\n"


def warning_rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    mixing = random.integers(0, 2, (FEATURES, ITEMS))

    def table(path: Path, samples: int, *, own_tasks: bool) -> Path:
        features = random.normal(size=(samples, FEATURES))
        columns = [features, ((features @ mixing / FEATURES**0.5 + 3) ** 6 + 1) / 3.5**6]
        names = [f"feature{k}" for k in range(FEATURES)] + [f"item{i}" for i in range(ITEMS)]
        if own_tasks:
            weights = random.normal(1, 0.25, (samples, ITEMS))
            columns += [weights, weights.sum(axis=1, keepdims=True) / 2]
            names += [f"coef:load:item{i}" for i in range(ITEMS)] + ["rhs:load"]
        np.savetxt(path, np.hstack(columns), delimiter=",", header=",".join(names), comments="")
        return path

    with Cluster() as scratch:
        model = scratch.folder / "model"
        base = scratch.write("base.lp", knapsack_text(np.ones(ITEMS)))
        history = table(scratch.folder / "history.csv", 1200, own_tasks=True)
        solvent_json(
            "train", "--model", base, "--data", history, "--recipe", "linear", "--out", model
        )
        new_days = table(scratch.folder / "new.csv", 100, own_tasks=False)
        tasks = {}
        for spread in (0.25, 0.5, 0.75):
            flags: list[object] = []
            for i in range(NEW_TASKS):
                text = knapsack_text(random.normal(1, spread, ITEMS))
                flags += ["--model", scratch.write(f"{i}.lp", text)]
            result = solvent_json("evaluate", model, "--data", new_days, *flags)
            tasks[spread] = result["task_distances"]

    def correlation(*spreads: float) -> float:
        points = [(task["distance"], task["regret"]) for s in spreads for task in tasks[s]]
        return float(spearmanr(points).statistic)

    for spread, measured in tasks.items():
        regret = 100 * np.mean([task["regret"] for task in measured])
        row = Row(
            f"Trained on weights N(1, 0.25), tasks from N(1, {spread})",
            100 * sum(task["beyond_training"] for task in measured) / NEW_TASKS,
            "% warned",
            f"{regret:.2f}% regret; rank correlation with distance {correlation(spread):.2f}",
            sound=len(measured) == NEW_TASKS,
        )
        if spread != 0.5:
            row.comparison, row.target = ("at most", 10) if spread == 0.25 else ("at least", 90)
        yield row
    yield Row("All of those tasks", correlation(*tasks), "rank correlation", "Spearman's")


def rows() -> Iterator[Row]:
    yield from warning_rows()
    if folder := common.data_folder():
        yield speed_row(Path(folder) / "graphs/MUTAG")
