"""Mixed-integer programs from arrays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solvent.errors import BadInput
from solvent.names import without_spaces
from solvent.v1 import task_pb2

# A bound of this magnitude or more is infinite.
INFINITE = 1e20


class Program:
    """Optimizes `objective @ z + z @ quadratic @ z + constant`, subject to
    `row_lower <= matrix @ z <= row_upper` and `lower <= z <= upper`.

    `matrix` and `quadratic` are two-dimensional arrays or SciPy sparse ones. The quadratic term has
    no half before it, and is convex when minimizing and concave when maximizing. Elsewhere, a
    single number stands for all the rows or variables. Without names, the variables are x0, x1, ...
    and the rows r0, r1, ...
    """

    milp: task_pb2.Milp

    def __init__(
        self,
        matrix: Any,
        *,
        row_lower: ArrayLike = -np.inf,
        row_upper: ArrayLike = np.inf,
        lower: ArrayLike = 0,
        upper: ArrayLike = np.inf,
        integer: ArrayLike = False,
        objective: ArrayLike = 0,
        quadratic: Any = None,
        constant: float = 0,
        maximize: bool = False,
        variable_names: Sequence[str] | None = None,
        row_names: Sequence[str] | None = None,
    ):
        entries, (rows, variables) = by_rows(matrix, "matrix", "constraint")
        self.milp = task_pb2.Milp(
            sense=task_pb2.SENSE_MAXIMIZE if maximize else task_pb2.SENSE_MINIMIZE,
            matrix=entries,
            row_lower=_spread("row_lower", row_lower, rows),
            row_upper=_spread("row_upper", row_upper, rows),
            variable_lower=_spread("lower", lower, variables),
            variable_upper=_spread("upper", upper, variables),
            integer=[bool(flag) for flag in _spread("integer", integer, variables)],
            objective=_spread("objective", objective, variables),
            objective_constant=constant,
            variable_names=_names("variable_names", variable_names, "x", variables),
            row_names=_names("row_names", row_names, "r", rows),
        )
        if quadratic is not None:
            set_products(self.milp, _products_of(quadratic, variables))

    @classmethod
    def from_message(cls, milp: task_pb2.Milp) -> Self:
        program = cls.__new__(cls)
        program.milp = milp
        return program

    @property
    def variable_names(self) -> list[str]:
        """In the order of the objectives' and solutions' columns."""
        return list(self.milp.variable_names)

    @property
    def maximize(self) -> bool:
        return self.milp.sense == task_pb2.SENSE_MAXIMIZE

    def quadratic_at(self, point: NDArray[np.float64]) -> float:
        """The sum of the objective's quadratic terms."""
        terms = self.milp.quadratic
        return float(point[list(terms.firsts)] * point[list(terms.seconds)] @ terms.values)

    def to_mps(self) -> str:
        """A model file's names have no spaces, so those of a modelling tool lose theirs."""
        milp = task_pb2.Milp()
        milp.CopyFrom(self.milp)
        for names in (milp.variable_names, milp.row_names):
            tight: dict[str, str] = {}
            for name in names:
                if (other := tight.setdefault(without_spaces(name), name)) != name:
                    raise BadInput(f"the names {other!r} and {name!r} differ in spaces alone")
            names[:] = list(tight)
        return "\n".join(_mps_lines(milp))

    def __repr__(self) -> str:
        milp = self.milp
        return (
            f"<Program that {'maximizes' if self.maximize else 'minimizes'} over "
            f"{len(milp.objective)} variables, {sum(milp.integer)} of them integer, with "
            f"{len(milp.row_lower)} constraints>"
        )


def by_rows(matrix: Any, field: str, row: str) -> tuple[task_pb2.SparseMatrix, tuple[int, int]]:
    """A dense or sparse matrix as a message, with its shape. `row` says what a row stands for."""
    if not hasattr(matrix, "tocsr"):
        matrix = np.asarray(matrix, dtype=float)
    if matrix.ndim != 2:
        raise BadInput(f"{field} has shape {matrix.shape}; it needs a row for each {row}")
    if isinstance(matrix, np.ndarray):
        rows, columns = matrix.nonzero()
        starts, values = np.searchsorted(rows, np.arange(len(matrix) + 1)), matrix[rows, columns]
    else:
        compressed = matrix.astype(float).tocsr(copy=True)
        compressed.sum_duplicates()
        compressed.eliminate_zeros()
        starts, columns, values = compressed.indptr, compressed.indices, compressed.data
    message = task_pb2.SparseMatrix(
        row_starts=starts.tolist(), columns=columns.tolist(), values=values.tolist()
    )
    return message, (matrix.shape[0], matrix.shape[1])


def set_products(milp: task_pb2.Milp, products: Iterable[tuple[int, int, float]]) -> None:
    """From pairs of variables with their coefficients. A pair may come more than once."""
    sums: dict[tuple[int, int], float] = {}
    for i, j, value in products:
        if not np.isfinite(value):
            first, second = milp.variable_names[i], milp.variable_names[j]
            raise BadInput(f"the coefficient of {first} times {second} is {value}")
        pair = (min(i, j), max(i, j))
        sums[pair] = sums.get(pair, 0) + float(value)
    for (i, j), value in sorted(sums.items()):
        if value:
            milp.quadratic.firsts.append(i)
            milp.quadratic.seconds.append(j)
            milp.quadratic.values.append(value)


def _products_of(quadratic: Any, variables: int) -> Iterator[tuple[int, int, float]]:
    entries, shape = by_rows(quadratic, "quadratic", "variable")
    if shape != (variables, variables):
        raise BadInput(f"quadratic has shape {shape}; expected {(variables, variables)}")
    rows = np.repeat(np.arange(variables), np.diff(entries.row_starts)).tolist()
    return zip(rows, entries.columns, entries.values, strict=True)


def _spread(field: str, values: ArrayLike, count: int) -> list[float]:
    array = np.asarray(values, dtype=float)
    if array.shape not in ((), (count,)):
        raise BadInput(f"{field} has shape {array.shape}; give one number or {count}")
    if np.isnan(array).any():
        raise BadInput(f"{field} holds NaN")
    return [float(value) for value in np.broadcast_to(array, count)]


def _names(field: str, given: Sequence[str] | None, prefix: str, count: int) -> list[str]:
    names = [f"{prefix}{i}" for i in range(count)] if given is None else list(given)
    if len(names) != count or len(set(names)) != count:
        raise BadInput(f"{field} needs {count} different names")
    for name in names:
        if name.split() != [name]:
            raise BadInput(f"{field} has {name!r}; a model file's names have no spaces")
    return names


def _row_types(milp: task_pb2.Milp) -> Iterator[tuple[str, float, float]]:
    """Each row's type, right-hand side and range."""
    for name, lower, upper in zip(milp.row_names, milp.row_lower, milp.row_upper, strict=True):
        if lower > upper:
            raise BadInput(f"row {name} has its lower bound above its upper bound")
        if lower == upper:
            yield "E", upper, 0
        elif upper >= INFINITE:
            yield "G", max(lower, -INFINITE), 0
        else:
            yield "L", upper, upper - lower if lower > -INFINITE else 0


def _mps_lines(milp: task_pb2.Milp) -> Iterator[str]:
    goal = "objective"
    while goal in milp.row_names:
        goal += "_"
    rows = dict(zip(milp.row_names, _row_types(milp), strict=True))
    columns = [[(goal, coefficient)] for coefficient in milp.objective]
    for i, row in enumerate(rows):
        for entry in range(milp.matrix.row_starts[i], milp.matrix.row_starts[i + 1]):
            columns[milp.matrix.columns[entry]].append((row, milp.matrix.values[entry]))

    sense = "MAX" if milp.sense == task_pb2.SENSE_MAXIMIZE else "MIN"
    yield from ("NAME program", "OBJSENSE", f" {sense}", "ROWS", f" N {goal}")
    yield from (f" {kind} {row}" for row, (kind, _, _) in rows.items())
    yield "COLUMNS"
    for name, entries, integer in zip(milp.variable_names, columns, milp.integer, strict=True):
        lines = [f" {name} {row} {value!r}" for row, value in entries]
        yield from [" M 'MARKER' 'INTORG'", *lines, " M 'MARKER' 'INTEND'"] if integer else lines
    # A set's name may be left out, so a reader takes one that names a row or column for that.
    taken = {*rows, *milp.variable_names}
    label = "set"
    while label in taken:
        label += "_"
    yield from ("RHS", f" {label} {goal} {0.0 - milp.objective_constant!r}")
    yield from (f" {label} {row} {side!r}" for row, (_, side, _) in rows.items())
    yield "RANGES"
    yield from (f" {label} {row} {width!r}" for row, (_, _, width) in rows.items() if width)
    yield "BOUNDS"
    bounds = zip(milp.variable_names, milp.variable_lower, milp.variable_upper, strict=True)
    for name, lower, upper in bounds:
        yield f" MI {label} {name}" if lower <= -INFINITE else f" LO {label} {name} {lower!r}"
        yield f" PL {label} {name}" if upper >= INFINITE else f" UP {label} {name} {upper!r}"
    names, terms = milp.variable_names, milp.quadratic
    if terms.values:
        yield "QUADOBJ"
    for i, j, value in zip(terms.firsts, terms.seconds, terms.values, strict=True):
        yield f" {names[i]} {names[j]} {2 * value if i == j else value!r}"
    yield "ENDATA\n"
