"""The regret of any forecast."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from solvent.client import Client
from solvent.errors import BadInput, warn
from solvent.inputs import Task, numbers_of
from solvent.options import SolveOptions
from solvent.pricing import Pricing, PricingOptions, objectives_of
from solvent.program import Program
from solvent.results import warn_of_beaten_optima


class RegretOptions(SolveOptions, PricingOptions, total=False):
    relax: bool


@dataclass(frozen=True, repr=False)
class Regret:
    """What a forecast's decisions lose against the best ones in hindsight.

    The arrays have an entry for each sample. A forecast that leaves the program unbounded decides
    nothing: its entries are NaN, it counts in `failed`, and the figures leave it out.
    """

    # In the objective's units. Not negative, unless the solves are inexact.
    values: NDArray[np.float64]
    # The objective of each decision under the true costs.
    objectives: NDArray[np.float64]
    # The best objective under the true costs.
    optima: NDArray[np.float64]

    @property
    def failed(self) -> int:
        return int(np.isnan(self.values).sum())

    @property
    def mean(self) -> float:
        decided = len(self.values) - self.failed
        return float(np.nansum(self.values)) / decided if decided else math.nan

    @property
    def total(self) -> float:
        """The sum of the regrets over the sum of the optima's magnitudes, a fraction."""
        scale = float(np.abs(self.optima[~np.isnan(self.values)]).sum())
        return float(np.nansum(self.values)) / scale if scale else math.nan

    def to_frame(self) -> Any:
        import pandas

        columns = {"regret": self.values, "objective": self.objectives, "optimum": self.optima}
        return pandas.DataFrame(columns)

    def __float__(self) -> float:
        return self.mean

    def __repr__(self) -> str:
        return f"Regret(mean={self.mean:.6g}, total={self.total:.3%}, failed={self.failed})"


def regret(
    client: Client,
    program: Task | Sequence[Task],
    predicted: Any,
    true_costs: Any,
    **options: Unpack[RegretOptions],
) -> Regret:
    """Decides each sample under its predicted costs, and scores that under its true costs.

    Both are [samples, costs]: arrays, tensors or frames. The names of a frame's columns stand in
    for `cost_names`. `program` is one for all the samples, or one for each.
    """
    solving: dict[str, Any] = dict(options)
    names = solving.pop("cost_names", None)
    if names is None:
        names = _column_names(true_costs) or _column_names(predicted)
    pricing = Pricing(
        client, solving.pop("cost_map", None), names, solving.pop("known_costs", None)
    )
    truth = _in_order("true_costs", true_costs, names)
    forecast = _in_order("predicted", predicted, names)
    if forecast.shape != truth.shape or truth.ndim != 2 or not truth.size:
        raise BadInput(
            f"predicted and true_costs have the shapes {forecast.shape} and {truth.shape}; both "
            "must be [samples, costs]"
        )

    programs = client.programs_of(program)
    if isinstance(programs, Program):
        groups = [(programs, list(range(len(truth))))]
    elif len(programs) == len(truth):
        groups = [(one, [sample]) for sample, one in enumerate(programs)]
    else:
        raise BadInput(f"there are {len(programs)} programs for {len(truth)} samples")
    # One call solves programs of one size, so those of each size go together.
    by_size: dict[int, list[tuple[int, Program, NDArray[np.float64]]]] = {}
    for one, samples in groups:
        task = pricing.task_of(one, is_one_of_many=one is not programs)
        if task.cost_map.cost_count != truth.shape[1]:
            count = task.cost_map.cost_count
            raise BadInput(f"each sample has {truth.shape[1]} costs, and the program has {count}")
        pairs = np.stack([objectives_of(task, side[samples]) for side in (truth, forecast)], axis=1)
        cases = by_size.setdefault(pairs.shape[2], [])
        cases.extend((sample, one, pair) for sample, pair in zip(samples, pairs, strict=True))

    scores = Regret(np.empty(len(truth)), np.empty(len(truth)), np.empty(len(truth)))
    beaten = 0
    for cases in by_size.values():
        twice = [one for _, one, _ in cases for _ in range(2)]
        solutions = client.solve(twice, np.concatenate([pair for *_, pair in cases]), **solving)
        for i, (sample, one, pair) in enumerate(cases):
            optimum = solutions.objectives[2 * i]
            if np.isnan(optimum):
                status = solutions.statuses[2 * i]
                raise BadInput(f"sample {sample} has no solution under its true costs: {status}")
            best, decision = solutions.values[2 * i : 2 * i + 2]
            difference = pair[0] @ (decision - best)
            difference += one.quadratic_at(decision) - one.quadratic_at(best)
            value, objective = (
                0.0 + (-difference if one.maximize else difference),
                optimum + difference,
            )
            if value < 0 and one.milp.HasField("oracle"):
                beaten += value < -1e-9 * abs(optimum)
                value, optimum = 0.0, objective
            scores.values[sample] = value
            scores.objectives[sample], scores.optima[sample] = objective, optimum
        if limited := solutions.statuses.count("LIMIT"):
            warn(f"{limited} solves reached a limit, so these regrets are not exact")
    warn_of_beaten_optima(beaten)
    if scores.failed:
        warn(
            f"{scores.failed} of {len(truth)} forecasts gave no decision, and are left out of the "
            "figures; bounds on the variables keep a forecast from leaving a program unbounded"
        )
    return scores


@dataclass(frozen=True)
class _Scorer:
    client: Client
    program: Program
    options: Mapping[str, Any]

    def __call__(self, estimator: Any, features: Any, true_costs: Any) -> float:
        predicted = estimator.predict(features)
        names = _column_names(true_costs)
        # An estimator predicts the columns in the order in which it was fitted to them.
        if names and _column_names(predicted) is None and np.shape(predicted)[1:] == (len(names),):
            predicted = dict(zip(names, np.transpose(predicted), strict=True))
        elif np.ndim(predicted) == 1:
            predicted, true_costs = (np.reshape(c, (-1, 1)) for c in (predicted, true_costs))
        scores = regret(self.client, self.program, predicted, true_costs, **self.options)
        return -math.inf if scores.failed else -scores.mean


def regret_scorer(client: Client, program: Task, **options: Unpack[RegretOptions]) -> _Scorer:
    """A `scoring` for scikit-learn: minus the mean regret, or -inf if a decision fails."""
    return _Scorer(client, client.read_program(program), options)


def _column_names(table: Any) -> list[str] | None:
    """None for an array, and for a frame whose columns are only numbered."""
    if isinstance(table, Mapping):
        return list(table)
    names = list(getattr(table, "column_names", None) or getattr(table, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None


def _in_order(field: str, costs: Any, names: Sequence[str] | None) -> NDArray[np.float64]:
    own = _column_names(costs)
    if own is None or names is None:
        array = np.atleast_2d(numbers_of(field, costs))
    elif missing := [name for name in names if name not in own]:
        raise BadInput(
            f"{field} has no column {missing[0]!r}; rename its columns, or give an array"
        )
    else:
        array = np.column_stack([numbers_of(f"{field}[{name!r}]", costs[name]) for name in names])
    if not (finite := np.isfinite(array).reshape(len(array), -1).all(axis=1)).all():
        raise BadInput(f"sample {finite.argmin()} of {field} is not finite")
    return array
