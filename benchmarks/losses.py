"""The losses against PyEPO's: the same gradients, and the CPU of the perturbed Fenchel-Young."""

import io
import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyepo
import torch

from benchmarks import common
from benchmarks.common import Row
from benchmarks.peer import INTEGER_BACKENDS, against_peer
from benchmarks.pyepo_trainer import TaskModel, perturbed_fenchel_young
from scripts.programs import Json

SAMPLES = 12
# One to maximize and one to minimize. Noise leaves no two solutions tied.
PROBLEMS = ["knapsack { items: 10 }", "grid { rows: 3 columns: 4 }"]
DATA = f"synthetic {{ train_samples: {SAMPLES} degree: 2 noise: 0.9 }} training {{ epochs: 1 }}"
# PyEPO works in single precision.
TOLERANCE = 1e-3


class ListedKnapsack(TaskModel):
    """Solves by trying every packing, since the peer's Frank-Wolfe needs thousands of solves."""

    def __init__(self, task: Json):
        super().__init__(task, "SCIP")
        points = np.array(list(itertools.product((0, 1), repeat=self.num_cost)), dtype=np.float32)
        self.packings = points[points @ task["matrix"]["values"] <= task["row_upper"][0]]

    def setObj(self, objective: Any) -> None:
        self.values = self.packings @ np.asarray(objective, dtype=float)

    def solve(self) -> tuple[Any, float]:
        return self.packings[self.values.argmax()], float(self.values.max())


@dataclass
class Inputs:
    """One sample, as a batch of one. The data set holds every sample's true solution."""

    model: TaskModel
    dataset: Any
    predicted: torch.Tensor
    true: torch.Tensor
    solution: torch.Tensor
    value: torch.Tensor

    def regret(self, decision: torch.Tensor) -> torch.Tensor:
        sign = -1 if self.model.task["maximize"] else 1
        return sign * (self.true * (decision - self.solution)).sum()


func = pyepo.func
FRANK_WOLFE = "regularization: 2 iterations: 1000"
# Each loss with our options for it, and the peer's.
PAIRS: list[tuple[str, str, Callable[[Inputs], torch.Tensor]]] = [
    ("spo-plus", "", lambda s: func.SPOPlus(s.model)(s.predicted, s.true, s.solution, s.value)),
    (
        "perturbation-gradient",
        "step: 0.7 two_sided: false",
        lambda s: func.PG(s.model, 0.7)(s.predicted, s.true),
    ),
    (
        "perturbation-gradient",
        "step: 0.7 two_sided: true",
        lambda s: func.PG(s.model, 0.7, two_sides=True)(s.predicted, s.true),
    ),
    ("blackbox", "step: 5", lambda s: s.regret(func.DBB(s.model, 5)(s.predicted))),
    ("negative-identity", "normalize: false", lambda s: s.regret(func.NID(s.model)(s.predicted))),
    (
        "regularized-fenchel-young",
        FRANK_WOLFE,
        lambda s: func.RFY(s.model, 2)(s.predicted, s.solution),
    ),
    (
        "regularized-frank-wolfe",
        FRANK_WOLFE,
        lambda s: s.regret(func.RFWO(s.model, 2)(s.predicted)),
    ),
    ("nce", "", lambda s: func.NCE(s.model, dataset=s.dataset)(s.predicted, s.solution)),
    (
        "contrastive-map",
        "subtract_true_costs: false",
        lambda s: func.CMAP(s.model, dataset=s.dataset)(s.predicted, s.solution),
    ),
    ("rank-pointwise", "", lambda s: func.ptLTR(s.model, dataset=s.dataset)(s.predicted, s.true)),
    (
        "rank-pairwise",
        "margin: 0",
        lambda s: func.prLTR(s.model, dataset=s.dataset)(s.predicted, s.true),
    ),
    (
        "rank-listwise",
        "temperature: 1",
        lambda s: func.lsLTR(s.model, dataset=s.dataset)(s.predicted, s.true),
    ),
]


def gradient_pairs(
    problem: str, fields: str, peer_loss: Callable[[Inputs], torch.Tensor]
) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Ours and the peer's, for each sample. In these problems each variable is one cost."""
    job = json.loads(common.tool("export-job", common.spec(problem, DATA, fields), "--gradients"))
    task = job["base_task"]
    model = ListedKnapsack(task) if task["maximize"] else TaskModel(task, "GLOP")
    costs = torch.tensor(job["costs"]).view(job["samples"], -1)[job["train"]]
    with redirect_stderr(io.StringIO()):  # It draws a progress bar.
        dataset = pyepo.data.dataset.optDataset(model, costs.numpy(), costs.numpy())
    for i, ours in enumerate(job["gradients"]):
        predicted = torch.tensor([ours["predicted"]], requires_grad=True)
        truth = (tensor[None] for tensor in dataset[i][1:])
        peer_loss(Inputs(model, dataset, predicted, *truth)).backward()
        yield torch.tensor([ours["gradient"]]), predicted.grad


def rows() -> Iterator[Row]:
    for name, options, peer_loss in PAIRS:
        fields = f"loss: '{name}' loss_options {{ {options} }}"
        pairs = [pair for p in PROBLEMS for pair in gradient_pairs(p, fields, peer_loss)]
        ours, theirs = (torch.cat(side, dim=1) for side in zip(*pairs, strict=True))
        error = float((ours - theirs).abs().max() / theirs.abs().max())
        nonzero = sum(bool(gradient.any()) for _, gradient in pairs)
        detail = f"{nonzero} of {len(pairs)} gradients are not zero"
        work = f"`{name}` {options}".strip()
        unit = "of the largest entry from PyEPO's gradient"
        yield Row(work, error, unit, detail, "at most", TOLERANCE, sound=nonzero >= SAMPLES)

    yield from against_peer(
        "knapsack {}",
        "SPO",
        INTEGER_BACKENDS,
        1,
        [("`perturbed-fenchel-young` with 10 draws, on a fixed knapsack", [], 300)],
        "loss: 'perturbed-fenchel-young' loss_options { draws: 10 noise: 0.3 }",
        perturbed_fenchel_young(draws=10, noise=0.3),
    )
