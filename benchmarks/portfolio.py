"""The losses on a portfolio of 50 assets, beside cvxpylayers under the same PyTorch network."""

import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import cvxpy
import numpy as np
import torch
from cvxpylayers.torch import CvxpyLayer

from benchmarks.common import Row
from benchmarks.installed import installed_client
from scripts.programs import Cluster

ASSETS, FEATURES, SAMPLES, BATCH, EPOCHS = 50, 5, 256, 32, 5
# From a batch's predicted returns and its samples' numbers to a mean loss.
BatchLoss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


class Market:
    """Long-only weights that add up to 1, for the most return less variance, under four factors."""

    def __init__(self) -> None:
        draws = np.random.default_rng(0)
        loadings = draws.normal(0, 0.1, (ASSETS, 4))
        self.covariance = loadings @ loadings.T + np.diag(draws.uniform(0.01, 0.03, ASSETS))
        features = draws.normal(size=(2 * SAMPLES, FEATURES))
        means = 0.02 + 0.02 * np.tanh(features @ draws.normal(0, 0.5, (FEATURES, ASSETS)))
        returns = means + draws.normal(0, 0.01, means.shape)
        self.features, self.returns = torch.tensor(features), torch.tensor(returns)

    def program(self, solvent: Any) -> Any:
        ones = np.ones((1, ASSETS))
        return solvent.Program(
            ones, row_lower=1, row_upper=1, quadratic=-self.covariance, maximize=True
        )

    def peer_loss(self) -> BatchLoss:
        weights, returns = cvxpy.Variable(ASSETS), cvxpy.Parameter(ASSETS)
        risk = cvxpy.sum_squares(np.linalg.cholesky(self.covariance).T @ weights)
        rules = [weights >= 0, cvxpy.sum(weights) == 1]
        problem = cvxpy.Problem(cvxpy.Maximize(returns @ weights - risk), rules)
        layer = CvxpyLayer(problem, parameters=[returns], variables=[weights])
        covariance = torch.tensor(self.covariance)

        def loss(predicted: torch.Tensor, samples: torch.Tensor) -> torch.Tensor:
            (held,) = layer(predicted)
            return (held * (held @ covariance - self.returns[samples])).sum(dim=1).mean()

        return loss

    def train(self, loss: BatchLoss) -> torch.Tensor:
        """Returns the predictions for the later half, which it has not seen."""
        torch.manual_seed(0)
        network = torch.nn.Linear(FEATURES, ASSETS, dtype=torch.float64)
        optimizer = torch.optim.Adam(network.parameters(), 0.05)
        for _ in range(EPOCHS):
            for samples in torch.randperm(SAMPLES).split(BATCH):
                optimizer.zero_grad()
                loss(0.01 * network(self.features[samples]), samples).backward()
                optimizer.step()
        predicted: torch.Tensor = 0.01 * network(self.features[SAMPLES:]).detach()
        return predicted


def rows() -> Iterator[Row]:
    torch.set_num_threads(1)
    solvent, market = installed_client(), Market()
    loss_class = importlib.import_module("solvent.torch").Loss
    program = market.program(solvent)
    with Cluster() as cluster:
        trainer = cluster.trainer([], "--threads", 1)
        with solvent.Client(trainer.address) as client:

            def measure(loss: BatchLoss) -> tuple[float, float]:
                """Milliseconds of CPU a sample, and the regret."""
                start = time.process_time() + trainer.cpu_seconds()
                predicted = market.train(loss)
                seconds = time.process_time() + trainer.cpu_seconds() - start
                regret = solvent.regret(client, program, predicted, market.returns[SAMPLES:])
                return 1000 * seconds / (EPOCHS * SAMPLES), regret.total

            def ours(name: str) -> BatchLoss:
                loss = loss_class(client, program, name)
                return lambda predicted, samples: loss(predicted, market.returns[samples])

            # PyTorch loads much of itself at its first step.
            market.train(lambda predicted, _: predicted.sum())
            peer, peer_regret = measure(market.peer_loss())
            for name in ("spo-plus", "exact-regret"):
                own, regret = measure(ours(name))
                detail = f"{own:.2f} ms against {peer:.1f}; "
                detail += f"regret {regret:.1%} against {peer_regret:.1%}"
                unit = "times less CPU a sample than cvxpylayers"
                yield Row(f"A portfolio under `{name}`", peer / own, unit, detail, "at least", 10)
