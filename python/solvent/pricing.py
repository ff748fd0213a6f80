"""How a vector of costs enters a program's objective, for `Loss` and `regret`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from solvent.client import Client
from solvent.errors import BadInput
from solvent.inputs import send_table
from solvent.options import KnownCosts
from solvent.program import Program, by_rows
from solvent.v1 import task_pb2, trainer_service_pb2

MOST_REMEMBERED = 4096


class PricingOptions(TypedDict, total=False):
    # A matrix of [variables, costs], or a table of `variable`, `cost` and `multiplier`.
    cost_map: Any
    # The order of the costs. Without a cost map, these are the variables that have one.
    cost_names: Sequence[str]
    known_costs: KnownCosts


class Pricing:
    """Without options, there is a cost for each variable, and it is that variable's coefficient."""

    def __init__(
        self,
        client: Client,
        cost_map: Any = None,
        cost_names: Sequence[str] | None = None,
        known_costs: KnownCosts | None = None,
    ):
        if known_costs not in (None, "keep", "replace"):
            raise BadInput(f"known_costs is {known_costs!r}; give 'keep' or 'replace'")
        self._client = client
        self._known_costs = known_costs
        self._has_map = cost_map is not None
        self._names = None if cost_names is None else list(map(str, cost_names))
        self._matrix: tuple[task_pb2.SparseMatrix, tuple[int, int]] | None = None
        self._table = cost_map if _is_table(cost_map) else None
        # By the names of a program's variables, which a batch's programs often share.
        self._found: dict[tuple[str, ...], task_pb2.SparseMatrix] = {}
        if self._names is not None and len(set(self._names)) != len(self._names):
            raise BadInput("cost_names has a name twice")
        if self._has_map and self._table is None:
            self._matrix = by_rows(cost_map, "cost_map", "variable")

    def task_of(self, program: Program, *, is_one_of_many: bool = False) -> task_pb2.Task:
        """One of many programs may lack some of the variables that have costs."""
        count = len(program.milp.objective)
        if self._matrix is not None:
            multipliers, (rows, costs) = self._matrix
            if rows != count:
                raise BadInput(f"cost_map has {rows} rows, and the program has {count} variables")
        elif self._names is not None or self._table is not None:
            multipliers = self._named_multipliers(program, is_one_of_many)
            costs = len(self._names or [])
        else:
            costs = count
            multipliers = task_pb2.SparseMatrix(
                row_starts=range(count + 1), columns=range(count), values=[1.0] * count
            )
        task = task_pb2.Task(
            milp=program.milp, cost_map=task_pb2.CostMap(cost_count=costs, multipliers=multipliers)
        )
        if self._known_costs == "keep":
            return task
        objective = np.array(program.milp.objective)
        replaced = (np.diff(multipliers.row_starts) > 0) & (objective != 0)
        if self._has_map and self._known_costs is None and replaced.any():
            j = int(replaced.argmax())
            raise BadInput(
                f"the cost map prices {program.variable_names[j]}, whose coefficient is already "
                f"{objective[j]:g}; give known_costs='keep' to add the costs to such coefficients, "
                "or 'replace' if they are placeholders"
            )
        task.milp.objective[:] = np.where(replaced, 0, objective).tolist()
        return task

    def _named_multipliers(self, program: Program, is_one_of_many: bool) -> task_pb2.SparseMatrix:
        variables, names = tuple(program.variable_names), self._names or []
        if (known := self._found.get(variables)) is not None:
            return known
        all_exact = set(names) <= set(variables) or (
            is_one_of_many and set(variables) <= set(names)
        )
        if all_exact and self._table is None:
            places = {name: k for k, name in enumerate(names)}
            columns = [places[name] for name in variables if name in places]
            starts = np.cumsum([0, *(name in places for name in variables)]).tolist()
            found = task_pb2.SparseMatrix(
                row_starts=starts, columns=columns, values=[1.0] * len(columns)
            )
        else:
            found = self._ask_trainer(variables, is_one_of_many)
        if not found.values:
            raise BadInput("a program has none of the variables that have costs")
        if self._table is None and (counts := np.diff(found.row_starts)).max() > 1:
            raise BadInput(f"two of the costs' names stand for {variables[counts.argmax()]!r}")
        if len(self._found) >= MOST_REMEMBERED:
            self._found.clear()
        self._found[variables] = found
        return found

    def _ask_trainer(self, variables: Sequence[str], is_one_of_many: bool) -> task_pb2.SparseMatrix:
        """It reads the table and matches the names as it does a job's."""
        connection, names = self._client.connection, self._names or []
        if self._table is None:
            file = send_table(connection, "cost_names", {"variable": names, "cost": names})
        else:
            file = send_table(connection, "cost_map", self._table)
        request = trainer_service_pb2.ReadCostMapRequest(
            file=file,
            variable_names=variables,
            cost_names=names,
            skip_unknown_variables=is_one_of_many,
        )
        read = connection.call("ReadCostMap", request, trainer_service_pb2.ReadCostMapResponse)
        if self._names is None:
            some = ", ".join(read.cost_names[:3])
            raise BadInput(f"give cost_names, to say in which order the costs come: {some}, ...")
        if others := read.cost_names[len(names) :]:
            raise BadInput(f"the cost map has the cost {others[0]!r}, and cost_names does not")
        return read.cost_map.multipliers


def objectives_of(task: task_pb2.Task, costs: NDArray[np.float64]) -> NDArray[np.float64]:
    """From [samples, costs] to [samples, variables]."""
    matrix = task.cost_map.multipliers
    known, columns, values = map(np.array, (task.milp.objective, matrix.columns, matrix.values))
    variables = np.repeat(np.arange(len(known)), np.diff(matrix.row_starts))
    sums = [np.bincount(variables, row[columns.astype(int)] * values, len(known)) for row in costs]
    return np.array(known + sums, dtype=np.float64)


def _is_table(cost_map: Any) -> bool:
    """Any other cost map is a matrix."""
    is_frame = hasattr(cost_map, "columns") or hasattr(cost_map, "to_pydict")
    return is_frame or isinstance(cost_map, str | os.PathLike | Mapping)
