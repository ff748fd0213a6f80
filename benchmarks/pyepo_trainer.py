"""Trains an exported job with PyEPO: a linear model, batch 32 and the `linear` recipe."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyepo
import torch
from ortools.linear_solver import pywraplp
from pyepo.model.ort import optOrtModel

from scripts.programs import Json

BATCH = 32

# From predicted objectives, true objectives, true solutions and their values to a mean loss.
Criterion = Callable[[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]


class TaskModel(optOrtModel):
    """An exported task on one of OR-Tools' back ends. GLOP and CLP solve its relaxation."""

    def __init__(self, task: Json, backend: str):
        self.task = task
        super().__init__(backend)

    def _getModel(self) -> tuple[Any, dict[int, Any]]:
        task = self.task
        self.modelSense = pyepo.EPO.MAXIMIZE if task["maximize"] else pyepo.EPO.MINIMIZE
        model = pywraplp.Solver.CreateSolver(self.solver)
        variables = [
            model.Var(0, math.inf if upper is None else upper, integer, "")
            for upper, integer in zip(task["upper"], task["integer"], strict=True)
        ]
        starts, columns, values = (task["matrix"][key] for key in ("starts", "columns", "values"))
        for i, (lower, upper) in enumerate(zip(task["row_lower"], task["row_upper"], strict=True)):
            row = model.Constraint(-math.inf if lower is None else lower, upper)
            for entry in range(starts[i], starts[i + 1]):
                row.SetCoefficient(variables[columns[entry]], values[entry])
        return model, dict(enumerate(variables))

    def optimum(self, objective: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        self.setObj(objective)
        solution, value = self.solve()
        return torch.as_tensor(solution), torch.tensor([value])


def objective_of(task: Json, costs: torch.Tensor) -> torch.Tensor:
    """In the benchmarks' problems, each variable has exactly one cost."""
    multipliers = task["multipliers"]
    return costs[..., multipliers["columns"]] * torch.tensor(multipliers["values"])


def spo_plus(model: TaskModel, _scale: float) -> Criterion:
    criterion: Criterion = pyepo.func.SPOPlus(model, processes=1)
    return criterion


def perturbed_fenchel_young(draws: int, noise: float) -> Callable[[TaskModel, float], Criterion]:
    def make(model: TaskModel, scale: float) -> Criterion:
        loss = pyepo.func.perturbedFenchelYoung(model, draws, noise * scale, processes=1)
        return lambda predicted, _true, solutions, _values: loss(predicted, solutions)

    return make


@dataclass
class Outcome:
    cpu_seconds_a_sample: float
    regret: float


class Trainer:
    def __init__(self, job: Json, make_loss: Callable[[TaskModel, float], Criterion] = spo_plus):
        torch.set_num_threads(1)
        torch.manual_seed(0)
        self.job = job
        self.make_loss = make_loss
        features = torch.tensor(job["features"]).view(job["samples"], -1)
        self.costs = torch.tensor(job["costs"]).view(job["samples"], -1)
        train = job["train"]
        self.features = (features - features[train].mean(0)) / features[train].std(0)
        self.scales = self.costs[train].abs().mean(0)
        self.scale = float(self.scales.mean())
        self.linear = torch.nn.Linear(features.shape[1], self.costs.shape[1])

    def predict(self, samples: list[int]) -> torch.Tensor:
        return self.linear(self.features[samples]) * self.scales

    def seconds_a_solve(self, backend: str) -> float:
        """With a new model for each solve where the tasks change."""
        tasks = self.job["training_tasks"][:30]
        fixed = None if tasks else TaskModel(self.job["base_task"], backend)
        start = time.process_time()
        for sample, task in enumerate(tasks or [self.job["base_task"]] * 30):
            (fixed or TaskModel(task, backend)).optimum(objective_of(task, self.costs[sample]))
        return (time.process_time() - start) / 30

    def run(self, backend: str) -> Outcome:
        """Times the training loop alone: not imports, a fixed task's optima or the test."""
        job, train = self.job, self.job["train"]
        base = TaskModel(job["base_task"], backend)
        base_loss = self.make_loss(base, self.scale)
        if not job["training_tasks"]:
            true = objective_of(base.task, self.costs)
            optima = [base.optimum(objective) for objective in true]
            solutions, values = (torch.stack(column) for column in zip(*optima, strict=True))
        optimizer = torch.optim.Adam(self.linear.parameters(), lr=0.01)
        steps = job["epochs"] * math.ceil(len(train) / BATCH)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)

        start = time.process_time()
        for epoch in range(job["epochs"]):
            for positions in torch.randperm(len(train)).split(BATCH):
                samples = [train[position] for position in positions.tolist()]
                predicted = self.predict(samples)
                if job["training_tasks"]:
                    tasks = [
                        job["training_tasks"][epoch * len(train) + p] for p in positions.tolist()
                    ]
                    cases = zip(tasks, predicted, samples, strict=True)
                    loss = torch.stack([self.loss_on(backend, *case) for case in cases]).mean()
                else:
                    objectives = objective_of(base.task, predicted)
                    loss = base_loss(objectives, true[samples], solutions[samples], values[samples])
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                schedule.step()
        seconds = time.process_time() - start
        return Outcome(seconds / (job["epochs"] * len(train)), self.regret(backend))

    def loss_on(
        self, backend: str, task: Json, predicted: torch.Tensor, sample: int
    ) -> torch.Tensor:
        model = TaskModel(task, backend)
        true = objective_of(task, self.costs[sample])
        solution, value = model.optimum(true)
        loss = self.make_loss(model, self.scale)
        return loss(objective_of(task, predicted)[None], true[None], solution[None], value[None])

    def regret(self, backend: str) -> float:
        regrets = []
        for task in self.job["test_tasks"] or [self.job["base_task"]]:
            model = TaskModel(task, backend)
            predictions = self.predict(self.job["test"]).detach()
            if task["floor"] is not None:
                predictions = predictions.clamp(min=task["floor"])
            for sample, predicted in zip(self.job["test"], predictions, strict=True):
                true = objective_of(task, self.costs[sample])
                best = model.optimum(true)[1].item()
                decision = model.optimum(objective_of(task, predicted))[0]
                regrets.append(abs(true.dot(decision).item() - best) / abs(best))
        return float(np.mean(regrets))
