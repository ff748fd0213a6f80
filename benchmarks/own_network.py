"""solvent.torch.Loss against PyEPO, under the same PyTorch network, and the client's start."""

import csv
import importlib
import io
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyepo
import torch
from google.protobuf import json_format, text_format

from benchmarks import common, losses
from benchmarks.common import Row
from benchmarks.installed import installed_client
from benchmarks.peer import INTEGER_BACKENDS, silenced
from benchmarks.pyepo_trainer import BATCH, TaskModel
from scripts.programs import BARE_ENVIRONMENT, BUILD, Cluster, Json, Server

# From the predicted costs of a batch, and its samples' numbers, to a mean loss.
BatchLoss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]


def task_of(program: Any) -> Json:
    """As TaskModel takes it. Every variable's lower bound must be 0."""
    milp = program.milp
    matrix = milp.matrix
    return {
        "maximize": program.maximize,
        "upper": list(milp.variable_upper),
        "integer": list(milp.integer),
        "row_lower": list(milp.row_lower),
        "row_upper": list(milp.row_upper),
        "matrix": {
            "starts": list(matrix.row_starts),
            "columns": list(matrix.columns),
            "values": list(matrix.values),
        },
    }


def knapsack(solvent: Any, items: int) -> Any:
    weights = np.random.default_rng(0).uniform(3, 8, size=(1, items)).round(2)
    return solvent.Program(weights, row_upper=2 * items, upper=1, integer=True, maximize=True)


def grid(solvent: Any, rows: int, columns: int) -> Any:
    nodes = rows * columns
    arcs = [(n, n + 1) for n in range(nodes) if (n + 1) % columns]
    arcs += [(n, n + columns) for n in range(nodes - columns)]
    incidence = np.array([np.eye(nodes)[a] - np.eye(nodes)[b] for a, b in arcs]).T
    supply = np.eye(nodes)[0] - np.eye(nodes)[-1]
    return solvent.Program(incidence, row_lower=supply, row_upper=supply, upper=1)


def gradient_rows(solvent: Any, client: Any) -> Iterator[Row]:
    loss_class = importlib.import_module("solvent.torch").Loss
    options_class = importlib.import_module("solvent.v1.losses_pb2").LossOptions
    torch.manual_seed(0)
    problems = []
    for program in (knapsack(solvent, 10), grid(solvent, 3, 4)):
        task = task_of(program)
        model = losses.ListedKnapsack(task) if program.maximize else TaskModel(task, "GLOP")
        true, guesses = 1 + 4 * torch.rand(2, losses.SAMPLES, model.num_cost)
        with redirect_stderr(io.StringIO()):  # It draws a progress bar.
            dataset = pyepo.data.dataset.optDataset(model, true.numpy(), true.numpy())
        problems.append((program, model, dataset, true, guesses))

    for name, text, peer_loss in losses.PAIRS:
        message = text_format.Parse(text, options_class())
        options = json_format.MessageToDict(message, preserving_proto_field_name=True)
        pairs = []
        for (program, model, dataset, true, guesses), i in itertools.product(
            problems, range(losses.SAMPLES)
        ):
            ours, theirs = (guesses[i, None].clone().requires_grad_() for _ in range(2))
            truth = (tensor[None] for tensor in dataset[i][1:])
            peer_loss(losses.Inputs(model, dataset, theirs, *truth)).backward()
            loss = loss_class(client, program, name, scales=1, **options)
            # The peer's pool of solutions begins with every sample's true one.
            loss(true, true)
            loss(ours, true[i, None]).backward()
            pairs.append((ours.grad, theirs.grad))
        mine, peers = (torch.cat(side, dim=1) for side in zip(*pairs, strict=True))
        error = float((mine - peers).abs().max() / peers.abs().max())
        nonzero = sum(bool(gradient.any()) for _, gradient in pairs)
        yield Row(
            f"`Loss`, `{name}` {text}".strip(),
            error,
            "of the largest entry from PyEPO's gradient",
            f"{nonzero} of {len(pairs)} gradients are not zero",
            "at most",
            losses.TOLERANCE,
            sound=nonzero >= losses.SAMPLES,
        )


@dataclass
class Problem:
    """Both sides train one linear layer on it, from the same weights and in the same order."""

    program: Any
    # [samples, features] or [samples, costs, features], standardized.
    features: torch.Tensor
    costs: torch.Tensor
    # [variables, costs]. Without it, each variable has a cost of its own.
    cost_map: torch.Tensor | None = None

    def objectives(self, costs: torch.Tensor) -> torch.Tensor:
        return costs if self.cost_map is None else costs @ self.cost_map.T

    def train(self, loss: BatchLoss, epochs: int, servers: list[Server]) -> tuple[float, float]:
        """The CPU seconds of this process and the servers for each sample, and the elapsed ones."""
        torch.manual_seed(0)
        outputs = self.costs.shape[1] if self.features.ndim == 2 else 1
        network = torch.nn.Linear(self.features.shape[-1], outputs)
        optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
        scale = self.costs.abs().mean()

        def clocks() -> np.ndarray[Any, Any]:
            cpu = time.process_time() + sum(server.cpu_seconds() for server in servers)
            return np.array([cpu, time.perf_counter()])

        start = clocks()
        for _ in range(epochs):
            for batch in torch.randperm(len(self.costs)).split(BATCH):
                optimizer.zero_grad()
                loss(scale * (1 + network(self.features[batch]).flatten(1)), batch).backward()
                optimizer.step()
        cpu, elapsed = (clocks() - start) / (epochs * len(self.costs))
        return cpu, elapsed

    def peer_seconds(self, epochs: int, draws: int | None = None) -> tuple[float, str]:
        """On its fastest back end, and without its true optima."""
        true, task = self.objectives(self.costs), task_of(self.program)

        def seconds(backend: str) -> float:
            model, start = TaskModel(task, backend), time.process_time()
            for objective in true[:8]:
                model.optimum(objective)
            return time.process_time() - start

        with silenced():
            backend = min(INTEGER_BACKENDS, key=seconds)
            model = TaskModel(task, backend)
            solutions, values = map(torch.stack, zip(*map(model.optimum, true), strict=True))
            if draws is None:
                spo = pyepo.func.SPOPlus(model, processes=1)

                def loss(predicted: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
                    objectives = self.objectives(predicted)
                    return spo(objectives, true[batch], solutions[batch], values[batch])
            else:
                noise = 0.3 * float(self.costs.abs().mean())
                young = pyepo.func.perturbedFenchelYoung(model, draws, noise, processes=1)

                def loss(predicted: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
                    return young(self.objectives(predicted), solutions[batch])

            return self.train(loss, epochs, [])[0], backend

    def our_seconds(
        self, solvent: Any, name: str, epochs: int, workers: int = 0
    ) -> tuple[float, float]:
        """Without the true optima, as the peer's. With no workers, the trainer has one thread."""
        with Cluster() as cluster:
            pool = [cluster.worker().address for _ in range(workers)]
            client = solvent.Client(cluster.trainer(pool, "--threads", 1).address)
            make = importlib.import_module("solvent.torch").Loss
            loss = make(client, self.program, name, cost_map=self.cost_map, known_costs="replace")
            loss(self.costs, self.costs, ids=torch.arange(len(self.costs)))
            return self.train(
                lambda predicted, batch: loss(predicted, self.costs[batch], ids=batch),
                epochs,
                cluster.servers,
            )


def against_peer(work: str, ours: float, peer: tuple[float, str], target: int, more: str) -> Row:
    detail = f"{ours * 1e6:,.0f} µs a sample against {peer[0] * 1e6:,.0f} µs on {peer[1]}; {more}"
    return Row(work, peer[0] / ours, "times less CPU than PyEPO", detail, "at least", target)


def knapsack_rows(solvent: Any) -> Iterator[Row]:
    features, costs = pyepo.data.knapsack.genData(256, 5, 40, deg=4, noise_width=0.5, seed=0)[1:]
    tensors = (torch.tensor(array, dtype=torch.float32) for array in (features, costs))
    problem = Problem(knapsack(solvent, 40), *tensors)
    alone = problem.train(lambda predicted, _: predicted.mean(), 50, [])[0]
    more = f"the network and Adam alone take {alone * 1e6:.0f} µs"
    ours = partial(problem.our_seconds, solvent)
    work = "SPO+ from Python, on a fixed knapsack of 40 items"
    yield against_peer(work, ours("spo-plus", 100)[0], problem.peer_seconds(3), 30, more)
    work = "Perturbed Fenchel-Young with 10 draws, on the same"
    seconds = ours("perturbed-fenchel-young", 50)[0]
    yield against_peer(work, seconds, problem.peer_seconds(1, draws=10), 100, more)


def scheduling_rows(solvent: Any, client: Any, folder: Path) -> Iterator[Row]:
    days, slots, epochs = 2 * BATCH, 48, 3
    program = client.read_program(folder / "load1.lp")
    places = {name: j for j, name in enumerate(program.variable_names)}
    cost_map = torch.zeros(len(places), slots)
    with (folder / "load1-map.csv").open() as file:
        for row in csv.DictReader(file):
            cost_map[places[row["variable"]], int(row["cost"][-2:])] += float(row["multiplier"])
    # The first three columns are the day, the slot and the split, and the last is the price.
    table = np.genfromtxt(folder / "history.csv", delimiter=",", skip_header=1)[: days * slots, 3:]
    numbers = torch.tensor(table, dtype=torch.float32)
    features = (numbers[:, :-1] - numbers[:, :-1].mean(0)) / numbers[:, :-1].std(0)
    prices = numbers[:, -1].view(days, slots)
    problem = Problem(program, features.view(days, slots, -1), prices, cost_map)

    cpu, with_one = problem.our_seconds(solvent, "spo-plus", epochs, workers=1)
    load = os.getloadavg()[0]
    _, with_two = problem.our_seconds(solvent, "spo-plus", epochs, workers=2)
    more = f"{days} days for {epochs} epochs"
    yield against_peer("SPO+ from Python on `load1`", cpu, problem.peer_seconds(epochs), 3, more)
    detail = (
        f"{1 / with_two:.0f} samples a second against {1 / with_one:.0f}, on "
        f"{os.cpu_count()} cores with a load average of {load:.1f}"
    )
    unit = "times the throughput with one"
    yield Row("The same with two workers", with_one / with_two, unit, detail, "at least", 1.7)


def start_row(solvent: Any) -> Row:
    site = str(Path(solvent.__file__).parents[1])
    variables = BARE_ENVIRONMENT | {"PATH": str(BUILD / "bin")}

    def seconds(work: str) -> float:
        script = f"import sys, time; sys.path.append({site!r}); start = time.perf_counter()\n{work}"
        command = [sys.executable, "-c", f"{script}\nprint(time.perf_counter() - start)"]
        return float(subprocess.check_output(command, env=variables))

    solve = "import solvent; c = solvent.Client(); c.solve(solvent.Program([[1]], row_upper=1))"
    runs = [(seconds(solve), seconds("import torch")) for _ in range(3)]
    ours, theirs = map(statistics.median, zip(*runs, strict=True))
    detail = f"{ours:.2f} s against {theirs:.2f} s, medians of {len(runs)}"
    work = "From `import solvent` to a first solve"
    return Row(work, ours / theirs, "times `import torch`", detail, "at most", 3)


def rows() -> Iterator[Row]:
    torch.set_num_threads(1)
    solvent = installed_client()
    yield from knapsack_rows(solvent)
    yield start_row(solvent)
    with Cluster() as cluster:
        client = solvent.Client(cluster.trainer([]).address)
        yield from gradient_rows(solvent, client)
        if data := common.data_folder():
            yield from scheduling_rows(solvent, client, Path(data, "real/scheduling"))
        else:
            print("load1 is skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
