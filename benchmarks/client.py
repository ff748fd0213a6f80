"""The Python client's SPO+ loss against PyEPO's, on the same inputs."""

import importlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyepo
import scipy.sparse
import torch

from benchmarks import common
from benchmarks.common import Row
from benchmarks.installed import installed_client
from benchmarks.pyepo_trainer import TaskModel, objective_of
from scripts.programs import Cluster, Json

SAMPLES = 64


def program_of(solvent: Any, task: Json) -> Any:
    def bounds(key: str, infinite: float) -> list[float]:
        return [infinite if bound is None else bound for bound in task[key]]

    matrix = task["matrix"]
    return solvent.Program(
        scipy.sparse.csr_array((matrix["values"], matrix["columns"], matrix["starts"])),
        row_lower=bounds("row_lower", -np.inf),
        row_upper=bounds("row_upper", np.inf),
        upper=bounds("upper", np.inf),
        integer=task["integer"],
        maximize=task["maximize"],
    )


def compare(work: str, problem: str, solvent: Any, client: Any) -> Row:
    job = json.loads(common.tool("export-job", common.spec(problem, "method: METHOD_SPO")))
    task = job["base_task"]
    true = objective_of(task, torch.tensor(job["costs"]).view(job["samples"], -1)[:SAMPLES])
    noise = torch.randn(true.shape, generator=torch.Generator().manual_seed(0))
    peer = TaskModel(task, "SCIP")
    solutions, values = (torch.stack(part) for part in zip(*map(peer.optimum, true), strict=True))
    theirs, ours = ((true * (1 + 0.3 * noise)).requires_grad_() for _ in range(2))
    their_loss = pyepo.func.SPOPlus(peer, processes=1)(theirs, true, solutions, values)
    criterion = importlib.import_module("solvent.torch").SPOPlus(client, program_of(solvent, task))
    # Some samples have equal costs and so several optima. Both sides get the same one.
    our_loss = criterion(ours, true, solutions)
    (their_loss + our_loss).backward()
    largest = theirs.grad.abs().max().item()
    error = (ours.grad - theirs.grad).abs().max().item() / largest
    detail = (
        f"{SAMPLES} samples, {theirs.grad.count_nonzero()} nonzero entries; "
        f"loss {our_loss.item():.6g} against {their_loss.item():.6g}"
    )
    return Row(work, error, "of PyEPO's largest entry", detail, "at most", 1e-6)


def rows() -> Iterator[Row]:
    problems = {"knapsack": common.KNAPSACK, "facility": common.FACILITY, "grid": common.GRID}
    solvent = installed_client()
    with Cluster() as cluster:
        client = solvent.Client(cluster.trainer([cluster.worker().address]).address)
        for name, problem in problems.items():
            yield compare(f"The client's SPO+ gradient error, {name}", problem, solvent, client)
