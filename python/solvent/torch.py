"""Losses for your own PyTorch network, with their solves on Solvent's workers."""

from collections.abc import Sequence
from typing import Literal, Unpack

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from solvent.client import Client
from solvent.connection import BadInput
from solvent.options import SolveOptions
from solvent.program import Program


class SPOPlus(torch.nn.Module):
    """The SPO+ loss of Elmachtoub and Grigas (2022).

    To minimize, with z* optimal for the true objective c and z optimal for 2 * predicted - c, it is
    the latter objective at z* less that at z. Its gradient is 2 (z* - z).
    """

    def __init__(
        self,
        client: Client,
        program: Program | None = None,
        *,
        reduction: Literal["mean", "sum", "none"] = "mean",
        relax: bool = False,
        **options: Unpack[SolveOptions],
    ):
        super().__init__()
        if reduction not in ("mean", "sum", "none"):
            raise BadInput(f"reduction is {reduction!r}; give 'mean', 'sum' or 'none'")
        self._client = client
        self._program = program
        self._reduction = reduction
        self._relax = relax
        self._options = options

    def forward(
        self,
        predicted: torch.Tensor,
        true: torch.Tensor | ArrayLike,
        true_solutions: torch.Tensor | ArrayLike | None = None,
        *,
        programs: Sequence[Program] | None = None,
    ) -> torch.Tensor:
        """All three are [samples, variables]; the first two are whole objectives.

        `true_solutions`, from `Client.solve`, save half of the solves. `programs` gives each sample
        its own constraints.
        """
        program = self._program if programs is None else programs
        if program is None:
            raise BadInput("give a program to SPOPlus, or `programs` to this call")
        true_objectives = _on_host(true)
        if predicted.ndim != 2 or predicted.shape != true_objectives.shape:
            raise BadInput(
                f"predicted and true have the shapes {tuple(predicted.shape)} and "
                f"{true_objectives.shape}; both must be [samples, variables]"
            )
        if true_solutions is None:
            best = self._optima(program, true_objectives, None, "its true objective")
        else:
            best = _on_host(true_solutions)
        extrapolated = 2 * _on_host(predicted) - true_objectives
        found = self._optima(program, extrapolated, best, "2 * predicted - true")

        each = [program] if isinstance(program, Program) else program
        signs = np.array([[-1 if one.maximize else 1] for one in each])
        # The solutions are constants, so autograd finds the gradient.
        slope = predicted.new_tensor(signs * (best - found))
        losses = ((2 * predicted - predicted.new_tensor(true_objectives)) * slope).sum(dim=1)
        if self._reduction == "none":
            return losses
        return losses.mean() if self._reduction == "mean" else losses.sum()

    def _optima(
        self,
        program: Program | Sequence[Program],
        objectives: NDArray[np.float64],
        incumbents: NDArray[np.float64] | None,
        what: str,
    ) -> NDArray[np.float64]:
        solutions = self._client.solve(
            program, objectives, incumbents=incumbents, relax=self._relax, **self._options
        )
        for sample in np.flatnonzero(np.isnan(solutions.objectives)):
            status = solutions.statuses[sample]
            advice = "; give the variables finite bounds" if status == "UNBOUNDED" else ""
            raise BadInput(f"sample {sample} has no solution under {what}: {status}{advice}")
        return solutions.values


def _on_host(values: torch.Tensor | ArrayLike) -> NDArray[np.float64]:
    if isinstance(values, torch.Tensor):
        values = values.detach().cpu().double().numpy()
    return np.asarray(values, dtype=float)
