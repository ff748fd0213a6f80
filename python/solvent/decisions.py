"""What a model decides for new samples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solvent.errors import warn, warn_of
from solvent.names import ByName
from solvent.solves import status_of
from solvent.v1 import decisions_pb2, diagnostic_pb2, job_pb2, trainer_service_pb2
from solvent.wording import in_arguments


@dataclass(frozen=True)
class Explanation:
    # The inequalities that the decision meets with no slack.
    binding_constraints: tuple[str, ...]
    # What it is compared with. None if the model holds no baseline, or that decided nothing.
    baseline: str | None
    # For each variable that differs, the model's value and the baseline's. The largest are first.
    differences: dict[str, tuple[float, float]]
    # Over the baseline's decision, under the model's forecast. None if that cannot be said.
    expected_gain: float | None


def _explanation_of(decision: decisions_pb2.Decision, own: Mapping[str, str]) -> Explanation | None:
    if not decision.HasField("explanation"):
        return None
    given = decision.explanation
    return Explanation(
        binding_constraints=tuple(own.get(name, name) for name in given.binding_constraints),
        baseline=given.baseline or None,
        differences={
            own.get(one.variable, one.variable): (one.value, one.baseline_value)
            for one in given.differences
        },
        expected_gain=given.expected_gain if given.HasField("expected_gain") else None,
    )


def _interval_of(decision: decisions_pb2.Decision) -> tuple[float, float] | None:
    interval = decision.objective_interval
    return (interval.low, interval.high) if decision.HasField("objective_interval") else None


@dataclass(frozen=True)
class Decision:
    # The sample's id columns.
    ids: dict[str, str]
    # "OPTIMAL", "INFEASIBLE", "UNBOUNDED", "LIMIT" or, for input that looks broken, "REFUSED".
    status: str
    # Under `costs`. None, with no `values`, where there is no feasible point.
    objective: float | None
    # What the decision is optimal for. After decision-focused training these are not forecasts.
    costs: dict[str, float]
    values: dict[str, float]
    # Under the forecast of the model, before any tuning. None if it has none, or with no `values`.
    expected_objective: float | None = None
    # What is unusual about the sample, such as a feature outside its training range.
    notes: tuple[str, ...] = ()
    # How far the sample's task is from the training tasks. None for the model's own base task.
    task_distance: job_pb2.TaskDistance | None = None
    # The variables whose values are only expected, since they are decided once the truth is known.
    recourse: tuple[str, ...] = ()
    # None unless `predict` was asked to explain, or with no `values`.
    explanation: Explanation | None = None
    # The state that it expects to hand on, by the task columns that the next sample needs.
    handed_on: dict[str, float] = field(default_factory=dict)
    # What a further unit of each of those gains. Empty unless `predict` was asked to explain.
    unit_worths: dict[str, float] = field(default_factory=dict)
    # Where the objective will lie with a chance of 90%. None if the model cannot say.
    objective_interval: tuple[float, float] | None = None
    # Whether one of its `notes` deserves a look.
    unusual: bool = False

    @property
    def commitments(self) -> dict[str, float]:
        """The values of all but the recourse variables."""
        later = set(self.recourse)
        return ByName((name, value) for name, value in self.values.items() if name not in later)


class Decisions(list[Decision]):
    """In the order of their samples. `notes` say how the input was understood."""

    def __init__(
        self,
        responses: Iterator[trainer_service_pb2.PredictResponse],
        own_names: Mapping[str, str] | None = None,
    ):
        """`own_names` has the user's spelling of the names that the trainer knows otherwise."""
        own = own_names or {}
        self.notes: list[str] = []
        self.diagnostics: list[diagnostic_pb2.Diagnostic] = []
        id_columns: list[str] = []
        cost_names: list[str] = []
        variable_names: list[str] = []
        for response in responses:
            self.notes += map(in_arguments, response.notes)
            self.diagnostics += response.diagnostics
            id_columns += response.id_columns
            for decision in response.decisions:
                cost_names = [own.get(n, n) for n in decision.cost_names] or cost_names
                variable_names = [own.get(n, n) for n in decision.variable_names] or variable_names
                result = decision.result
                has_distance = decision.HasField("task_distance")
                self.append(
                    Decision(
                        ids=dict(zip(id_columns, decision.ids, strict=True)),
                        status="REFUSED" if decision.refusal else status_of(result),
                        objective=result.objective if result.values else None,
                        costs=ByName(zip(cost_names, decision.costs, strict=not decision.refusal)),
                        values=ByName(zip(variable_names, result.values, strict=False)),
                        expected_objective=decision.expected_objective
                        if decision.HasField("expected_objective")
                        else None,
                        objective_interval=_interval_of(decision),
                        notes=tuple(map(in_arguments, decision.notes)),
                        unusual=decision.unusual,
                        task_distance=decision.task_distance if has_distance else None,
                        recourse=tuple(variable_names[j] for j in decision.recourse_variables),
                        explanation=_explanation_of(decision, own),
                        handed_on={one.entry: one.amount for one in decision.handed_on},
                        unit_worths={
                            one.entry: one.unit_worth
                            for one in decision.handed_on
                            if one.HasField("unit_worth")
                        },
                    )
                )

    @property
    def variable_names(self) -> list[str]:
        """Of all the samples that have a decision."""
        return list({name: None for decision in self for name in decision.values})

    def to_numpy(self) -> NDArray[np.float64]:
        """[samples, variables], with NaN where a sample has no value."""
        names = self.variable_names
        return np.array([[one.values.get(name, np.nan) for name in names] for one in self])

    def to_frame(self) -> Any:
        """The same as a pandas frame, indexed by the id columns."""
        return self._frame(self.to_numpy(), self.variable_names)

    def costs(self) -> Any:
        """A frame of the costs that the decisions are optimal for. They are not forecasts."""
        return self._frame([dict(decision.costs) for decision in self])

    def summary(self) -> Any:
        """A frame of all else that each decision carries."""
        rows = [
            {
                "status": one.status,
                "expected_objective": one.expected_objective,
                "objective": one.objective,
                "objective_low": one.objective_interval and one.objective_interval[0],
                "objective_high": one.objective_interval and one.objective_interval[1],
                "task_distance": one.task_distance and one.task_distance.distance,
                "beyond_training": bool(one.task_distance and one.task_distance.beyond_training),
                "notes": "; ".join(one.notes),
            }
            for one in self
        ]
        numbers = (
            "expected_objective",
            "objective",
            "objective_low",
            "objective_high",
            "task_distance",
        )
        return self._frame(rows).astype(dict.fromkeys(numbers, float))

    def _frame(self, rows: Any, columns: list[str] | None = None) -> Any:
        import pandas

        ids = pandas.DataFrame([decision.ids for decision in self])
        index = ids.set_index(list(ids)).index if ids.size else None
        return pandas.DataFrame(rows, index=index, columns=columns)


def warn_about(decisions: Decisions) -> None:
    warn_of(decisions.diagnostics)
    of_all = f"of the {len(decisions)} samples"
    # The trainer has summed up what it found in the input, but not what came of the solves.
    summed_up = {"refused-samples", "broken-samples", "unusual-samples"}
    noted = [one for one in decisions if one.unusual]
    if noted and not any(one.code in summed_up for one in decisions.diagnostics):
        warn(f"{len(noted)} {of_all} are unusual; in the first, {'; '.join(noted[0].notes)}")
    distances = [one.task_distance for one in decisions if one.task_distance]
    if beyond := sum(distance.beyond_training for distance in distances):
        warn(f"the tasks of {beyond} {of_all} are unlike the training tasks")
    if undecided := [one for one in decisions if not one.values and one.status != "REFUSED"]:
        warn(f"{len(undecided)} {of_all} have no decision; the first is {undecided[0].status}")
