"""How a vector of costs enters a program's objective, for `Loss` and `regret`."""

import csv
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from solvent.errors import BadInput
from solvent.names import NameIndex
from solvent.options import KnownCosts
from solvent.program import Program, by_rows
from solvent.v1 import task_pb2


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
        cost_map: Any = None,
        cost_names: Sequence[str] | None = None,
        known_costs: KnownCosts | None = None,
    ):
        if known_costs not in (None, "keep", "replace"):
            raise BadInput(f"known_costs is {known_costs!r}; give 'keep' or 'replace'")
        self._known_costs = known_costs
        self._has_map = cost_map is not None
        self._names = None if cost_names is None else list(map(str, cost_names))
        self._matrix: tuple[task_pb2.SparseMatrix, tuple[int, int]] | None = None
        # Each is a variable's name, a cost's place and a multiplier.
        self._entries: list[tuple[str, int, float]] = []
        if self._names is not None and len(set(self._names)) != len(self._names):
            raise BadInput("cost_names has a name twice")
        if cost_map is None:
            self._entries = [(name, k, 1.0) for k, name in enumerate(self._names or [])]
        elif (table := _columns_of(cost_map)) is not None:
            self._entries = _entries_of(table, self._names)
        else:
            self._matrix = by_rows(cost_map, "cost_map", "variable")

    def task_of(self, program: Program, *, is_one_of_many: bool = False) -> task_pb2.Task:
        """One of many programs may lack some of the variables that have costs."""
        count = len(program.milp.objective)
        if self._matrix is not None:
            multipliers, (rows, costs) = self._matrix
            if rows != count:
                raise BadInput(f"cost_map has {rows} rows, and the program has {count} variables")
        elif self._names is not None:
            multipliers, costs = self._named_multipliers(program, is_one_of_many), len(self._names)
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
        index = NameIndex(program.variable_names)
        rows: list[dict[int, float]] = [{} for _ in index.names]
        for name, cost, multiplier in self._entries:
            j = index.find(name)
            if j is None and not is_one_of_many:
                some = ", ".join(index.names[:3])
                raise BadInput(f"the program has no variable {name!r}; its first ones are {some}")
            if j is not None and rows[j] and not self._has_map:
                raise BadInput(f"two of the costs' names stand for {index.names[j]!r}")
            if j is not None:
                rows[j][cost] = rows[j].get(cost, 0) + multiplier
        if not any(rows):
            raise BadInput("a program has none of the variables that have costs")
        return task_pb2.SparseMatrix(
            row_starts=np.cumsum([0, *map(len, rows)]).tolist(),
            columns=[cost for row in rows for cost in sorted(row)],
            values=[row[cost] for row in rows for cost in sorted(row)],
        )


def objectives_of(task: task_pb2.Task, costs: NDArray[np.float64]) -> NDArray[np.float64]:
    """From [samples, costs] to [samples, variables]."""
    matrix = task.cost_map.multipliers
    known, columns, values = map(np.array, (task.milp.objective, matrix.columns, matrix.values))
    variables = np.repeat(np.arange(len(known)), np.diff(matrix.row_starts))
    sums = [np.bincount(variables, row[columns.astype(int)] * values, len(known)) for row in costs]
    return np.array(known + sums, dtype=np.float64)


def _columns_of(cost_map: Any) -> dict[str, list[Any]] | None:
    """None for a cost map that is a matrix."""
    if isinstance(cost_map, str | os.PathLike):
        with open(cost_map, encoding="utf-8-sig", errors="replace", newline="") as file:
            lines = [line for line in file if line.strip()]
        separator = max(",;\t", key="".join(lines[:1]).count)
        header, *rows = [row for row in csv.reader(lines, delimiter=separator) if any(row)] or [[]]
        if any(len(row) != len(header) for row in rows):
            raise BadInput(f"{cost_map} is not CSV with a cell for each column; give it as a frame")
        return {name: [row[i] for row in rows] for i, name in enumerate(header)}
    if hasattr(cost_map, "to_pydict"):
        return dict(cost_map.to_pydict())
    if isinstance(cost_map, Mapping) or hasattr(cost_map, "columns"):
        names = cost_map if isinstance(cost_map, Mapping) else cost_map.columns
        return {str(name): list(cost_map[name]) for name in names}
    return None


def _entries_of(
    table: dict[str, list[Any]], cost_names: list[str] | None
) -> list[tuple[str, int, float]]:
    columns = {name.strip().lower(): cells for name, cells in table.items()}
    # A third column of another name may be a misspelled multiplier.
    if not {"variable", "cost"} <= columns.keys() or (
        len(columns) > 2 and "multiplier" not in columns
    ):
        raise BadInput(
            "a cost map needs the columns 'variable', 'cost' and 'multiplier'; "
            f"it has {', '.join(table)[:200]}"
        )
    variables, costs = (
        [str(cell).strip() for cell in columns[key]] for key in ("variable", "cost")
    )
    if cost_names is None:
        some = ", ".join(list(dict.fromkeys(costs))[:3])
        raise BadInput(f"give cost_names, to say in which order the map's costs come: {some}, ...")
    try:
        multipliers = [float(cell) for cell in columns.get("multiplier", [1] * len(costs))]
    except (TypeError, ValueError) as error:
        raise BadInput(f"a multiplier of the cost map is not a number: {error}") from None
    index, entries = NameIndex(cost_names), []
    for variable, cost, multiplier in zip(variables, costs, multipliers, strict=True):
        place = index.find(cost)
        if place is None:
            raise BadInput(f"the cost map has the cost {cost!r}, and cost_names does not")
        if not np.isfinite(multiplier):
            raise BadInput(f"the cost map's multiplier of {cost!r} on {variable!r} is {multiplier}")
        entries.append((variable, place, multiplier))
    return entries
