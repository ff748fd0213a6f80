"""CPU a training sample, against PyEPO on the same data and tasks."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from benchmarks import common
from benchmarks.common import Row
from benchmarks.pyepo_trainer import Criterion, TaskModel, Trainer, spo_plus
from scripts.programs import children_cpu_seconds

INTEGER_BACKENDS = ["SCIP", "CBC", "HIGHS"]
# A network's relaxation has whole optima, so the peer may use an LP solver.
NETWORK_BACKENDS = ["GLOP", "CLP", *INTEGER_BACKENDS]
EPOCHS = 100
SAMPLES = 800


@contextmanager
def silenced() -> Iterator[None]:
    """HiGHS prints a banner for each model, whatever it is told."""
    saved = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def against_peer(
    problem: str,
    method: str,
    backends: list[str],
    epochs: int,
    runs: list[tuple[str, list[str], int]],
    loss_fields: str = "",
    peer_loss: Callable[[TaskModel, float], Criterion] = spo_plus,
) -> Iterator[Row]:
    """The peer trains for `epochs`, and its regret stands beside ours after as many."""
    fields = [f"method: METHOD_{method}", "evaluation { test_tasks: 3 }", loss_fields]
    short_job = common.spec(problem, *fields, f"training {{ epochs: {epochs} }}")
    trainer = Trainer(json.loads(common.tool("export-job", short_job)), peer_loss)
    with silenced():
        backend = min(backends, key=trainer.seconds_a_solve)
        peer = trainer.run(backend)
    for work, flags, target in runs:
        short = common.train(short_job, "--threads", 1, *flags)
        start = children_cpu_seconds()
        full = common.train(short_job, "--threads", 1, "--epochs", EPOCHS, *flags)
        ours = (children_cpu_seconds() - start) / (EPOCHS * SAMPLES)
        detail = (
            f"{ours * 1e6:.0f} µs against {peer.cpu_seconds_a_sample * 1e6:.0f} µs on {backend}; "
            f"regret after {epochs} epochs {common.regret_of(short):.2%} against "
            f"{peer.regret:.2%}, and ours {common.regret_of(full):.2%} after {EPOCHS}"
        )
        ratio = peer.cpu_seconds_a_sample / ours
        yield Row(work, ratio, "times less CPU than PyEPO", detail, "at least", target)


def rows() -> Iterator[Row]:
    knapsack_runs: list[tuple[str, list[str], int]] = [
        ("Knapsack, a new task each sample", [], 300),
        ("The same with the GNN", ["--method", "explicit"], 100),
        ("The same with --engine general", ["--engine", "general"], 50),
    ]
    yield from against_peer(common.KNAPSACK, "IMPLICIT", INTEGER_BACKENDS, 2, knapsack_runs)
    yield from against_peer(
        common.FACILITY, "IMPLICIT", INTEGER_BACKENDS, 2, [("Facility location", [], 50)]
    )
    yield from against_peer(common.LATTICE, "IMPLICIT", NETWORK_BACKENDS, 5, [("Lattice", [], 50)])
    yield from against_peer(common.GRID, "SPO", NETWORK_BACKENDS, 20, [("Fixed 5x5 grid", [], 4)])
