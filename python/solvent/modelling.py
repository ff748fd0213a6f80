"""Programs from the models of PuLP, Pyomo, linopy and highspy.

Each model is read through its library's own objects. Their exporters would rewrite its names, and
some of them lose its sense or its constant. No library is imported unless its model is given.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol, TypeAlias

import numpy as np

from solvent.errors import BadInput
from solvent.program import Program
from solvent.v1 import task_pb2


class PulpProblem(Protocol):
    def writeLP(self, *args: Any, **kwargs: Any) -> Any: ...


class PyomoModel(Protocol):
    def component_data_objects(self, *args: Any, **kwargs: Any) -> Any: ...


class LinopyModel(Protocol):
    def add_variables(self, *args: Any, **kwargs: Any) -> Any: ...


class HighsModel(Protocol):
    def getLp(self) -> Any: ...


AnyProgram: TypeAlias = Program | PulpProblem | PyomoModel | LinopyModel | HighsModel
# Pairs of a variable's place and its coefficient. A variable may come more than once.
Terms: TypeAlias = Iterable[tuple[int, float]]


def is_program(candidate: object) -> bool:
    return isinstance(candidate, Program) or _reader_of(candidate) is not None


def as_program(model: AnyProgram) -> Program:
    """The model as it stands now, with its names, its sense and its objective's constant."""
    if isinstance(model, Program):
        return model
    read = _reader_of(model)
    if read is None:
        raise TypeError(
            f"a task cannot be of type {type(model).__name__}; give the path of an LP or MPS file, "
            "a solvent.Program, or a model of PuLP, Pyomo, linopy or highspy"
        )
    return read(model).finish()


class _Builder:
    def __init__(self, maximize: bool):
        sense = task_pb2.SENSE_MAXIMIZE if maximize else task_pb2.SENSE_MINIMIZE
        self.milp = task_pb2.Milp(sense=sense, matrix=task_pb2.SparseMatrix(row_starts=[0]))

    def add_variable(
        self, name: str, lower: float | None, upper: float | None, integer: bool
    ) -> int:
        milp = self.milp
        milp.variable_names.append(name)
        milp.variable_lower.append(-math.inf if lower is None else lower)
        milp.variable_upper.append(math.inf if upper is None else upper)
        milp.integer.append(bool(integer))
        milp.objective.append(0)
        return len(milp.objective) - 1

    def add_row(self, name: str, lower: float | None, terms: Terms, upper: float | None) -> None:
        sums: dict[int, float] = {}
        for column, value in terms:
            sums[column] = sums.get(column, 0) + value
        columns = sorted(column for column, value in sums.items() if value != 0)
        milp = self.milp
        milp.row_names.append(name)
        milp.row_lower.append(-math.inf if lower is None else lower)
        milp.row_upper.append(math.inf if upper is None else upper)
        milp.matrix.columns.extend(columns)
        milp.matrix.values.extend(sums[column] for column in columns)
        milp.matrix.row_starts.append(len(milp.matrix.columns))

    def set_objective(self, terms: Terms, constant: float) -> None:
        for column, value in terms:
            self.milp.objective[column] += value
        self.milp.objective_constant = constant

    def finish(self) -> Program:
        for kind, names in (("variables", self.milp.variable_names), ("rows", self.milp.row_names)):
            for name, count in Counter(names).most_common(1):
                if count > 1:
                    raise BadInput(f"the model has {count} {kind} named {name!r}")
        if not self.milp.variable_names:
            raise BadInput("the model has no variables")
        return Program.from_message(self.milp)


def _unsupported(what: str) -> BadInput:
    return BadInput(f"the model has {what}; a task must be a mixed-integer linear program")


def _read_pulp(problem: Any) -> _Builder:
    import pulp

    if getattr(problem, "sos1", None) or getattr(problem, "sos2", None):
        raise _unsupported("special ordered sets")
    builder = _Builder(problem.sense == pulp.LpMaximize)
    # PuLP adds __dummy to a problem with no objective when it writes or solves it.
    variables = [variable for variable in problem.variables() if variable.name != "__dummy"]
    places = {
        v.name: builder.add_variable(v.name, v.lowBound, v.upBound, v.cat != pulp.LpContinuous)
        for v in variables
    }

    def terms(expression: Any) -> Terms:
        return ((places[v.name], value) for v, value in expression.items() if v.name != "__dummy")

    if problem.objective is not None:
        builder.set_objective(terms(problem.objective), problem.objective.constant)
    # From PuLP 3.3.1 the rows are a list, in which one may have no name. Before, they were a dict.
    rows = problem.constraints
    unnamed = (f"_C{number}" for number in range(1, 2**63))
    named = [(r.name or next(unnamed), r) for r in rows()] if callable(rows) else rows.items()
    for name, row in named:
        lower = None if row.sense == pulp.LpConstraintLE else -row.constant
        upper = None if row.sense == pulp.LpConstraintGE else -row.constant
        builder.add_row(name, lower, terms(row), upper)
    return builder


@contextmanager
def _unfixed(variables: list[Any]) -> Iterator[None]:
    for variable in variables:
        variable.unfix()
    try:
        yield
    finally:
        for variable in variables:
            variable.fix()


def _read_pyomo(model: Any) -> _Builder:
    import pyomo.environ as pyo
    from pyomo.repn import generate_standard_repn

    if not model.is_constructed():
        raise BadInput("the Pyomo model is abstract; give the result of its create_instance()")
    understood = (pyo.Var, pyo.Constraint, pyo.Objective, pyo.Block, pyo.Suffix, pyo.Expression)
    inert = (pyo.Param, pyo.Set, pyo.RangeSet, pyo.SetOf, pyo.BuildAction, pyo.BuildCheck)
    for part in model.component_objects(active=True):
        if part.ctype not in (*understood, *inert) and part.ctype.__name__ != "Port":
            raise _unsupported(f"the {part.ctype.__name__} {part.name}")
    objectives = list(model.component_data_objects(pyo.Objective, active=True))
    if len(objectives) != 1:
        raise BadInput(
            f"the Pyomo model has {len(objectives)} active objectives, and needs one for its "
            "sense; where all costs are predicted, Objective(expr=0, sense=maximize) will do"
        )
    builder = _Builder(objectives[0].sense == pyo.maximize)
    places: dict[int, int] = {}

    def place_of(variable: Any) -> int:
        if id(variable) not in places:
            if not variable.is_continuous() and not variable.is_integer():
                raise _unsupported(f"the variable {variable.name}, whose domain has gaps")
            if variable.fixed and variable.value is None:
                raise BadInput(f"the variable {variable.name} is fixed, and has no value")
            bounds = (variable.value, variable.value) if variable.fixed else variable.bounds
            lower, upper = bounds
            places[id(variable)] = builder.add_variable(
                variable.name, lower, upper, variable.is_integer()
            )
        return places[id(variable)]

    variables = list(model.component_data_objects(pyo.Var, active=True))
    for variable in variables:
        place_of(variable)
    rows = list(model.component_data_objects(pyo.Constraint, active=True))
    parts = [(objectives[0].name, objectives[0].expr), *((row.name, row.body) for row in rows)]
    # A fixed variable stays a variable, so that a predicted cost replaces its coefficient. Only
    # where it multiplies another variable does it have to count as the number that it is.
    with _unfixed([variable for variable in variables if variable.fixed]):
        forms = [generate_standard_repn(expression, quadratic=False) for _, expression in parts]
    for i, (name, expression) in enumerate(parts):
        if not forms[i].is_linear():
            forms[i] = generate_standard_repn(expression, quadratic=False)
        if not forms[i].is_linear():
            raise _unsupported(f"a nonlinear expression in {name}")

    def terms(form: Any) -> Terms:
        return list(zip(map(place_of, form.linear_vars), form.linear_coefs, strict=True))

    builder.set_objective(terms(forms[0]), forms[0].constant)
    for row, form in zip(rows, forms[1:], strict=True):
        lower, upper = (None if side is None else side - form.constant for side in (row.lb, row.ub))
        builder.add_row(row.name, lower, terms(form), upper)
    return builder


def _linopy_names(name: str, labels: Any) -> Iterator[tuple[int, str]]:
    """The label and the name of each member of a block that is not masked."""

    def text(coordinate: Any) -> str:
        return ",".join(map(str, coordinate)) if isinstance(coordinate, tuple) else str(coordinate)

    axes = [list(map(text, labels.get_index(dimension))) for dimension in labels.dims]
    for where, label in np.ndenumerate(labels.values):
        if label != -1:
            indices = ",".join(axis[i] for axis, i in zip(axes, where, strict=True))
            yield int(label), f"{name}[{indices}]" if axes else name


def _read_linopy(model: Any) -> _Builder:
    if model.is_quadratic:
        raise _unsupported("a quadratic objective")
    if len(getattr(model, "indicator_constraints", ())):
        raise _unsupported("indicator constraints")
    builder = _Builder(model.objective.sense == "max")
    places: dict[int, int] = {}
    for block_name, block in model.variables.items():
        if block.attrs.get("semi_continuous") or block.attrs.get("sos_type"):
            raise _unsupported(f"the semi-continuous or special ordered variables {block_name}")
        present = block.labels.values != -1
        lower, upper = (side.values[present] for side in (block.lower, block.upper))
        integer = block.attrs["binary"] or block.attrs["integer"]
        for i, (label, name) in enumerate(_linopy_names(block_name, block.labels)):
            places[label] = builder.add_variable(name, lower[i], upper[i], integer)

    # The `flat` tables are in the user's units, while `model.matrices` is scaled for a solver.
    def terms(table: Any) -> list[tuple[int, float]]:
        return [(places[v], c) for v, c in zip(table["vars"], table["coeffs"], strict=True)]

    if (model.objective.expression.vars != -1).any():
        builder.set_objective(terms(model.objective.flat), 0)
    for block_name, block in model.constraints.items():
        table = block.flat
        rows: dict[int, list[tuple[int, float]]] = {}
        for label, term in zip(table["labels"], terms(table), strict=True):
            rows.setdefault(label, []).append(term)
        sides = dict(
            zip(table["labels"], zip(table["sign"], table["rhs"], strict=True), strict=True)
        )
        for label, name in _linopy_names(block_name, block.labels):
            # linopy leaves out a row that has no terms.
            if label in rows:
                sign, side = sides[label]
                lower, upper = None if sign == "<=" else side, None if sign == ">=" else side
                builder.add_row(name, lower, rows[label], upper)
    return builder


def _read_highs(model: Any) -> _Builder:
    import highspy

    if isinstance(model, highspy._core._Highs):
        model = model.getModel()
    if isinstance(model, highspy.HighsModel):
        if any(model.hessian_.value_):
            raise _unsupported("a quadratic objective")
        lp = model.lp_
    else:
        lp = model

    def names(given: list[str], prefix: str, count: int) -> list[str]:
        return [(given[i] if i < len(given) else "") or f"{prefix}{i}" for i in range(count)]

    builder = _Builder(lp.sense_ == highspy.ObjSense.kMaximize)
    kind = highspy.HighsVarType
    kinds = lp.integrality_ or [kind.kContinuous] * lp.num_col_
    if kind.kSemiContinuous in kinds or kind.kSemiInteger in kinds:
        raise _unsupported("semi-continuous variables")
    columns = names(lp.col_names_, "x", lp.num_col_), lp.col_lower_, lp.col_upper_, kinds
    for name, lower, upper, its_kind in zip(*columns, strict=True):
        builder.add_variable(name, lower, upper, its_kind != kind.kContinuous)
    builder.set_objective(enumerate(lp.col_cost_), lp.offset_)

    matrix = lp.a_matrix_
    starts, indices, values = matrix.start_, matrix.index_, matrix.value_
    by_columns = matrix.format_ == highspy.MatrixFormat.kColwise
    rows: list[list[tuple[int, float]]] = [[] for _ in range(lp.num_row_)]
    for outer in range(len(starts) - 1):
        for entry in range(starts[outer], starts[outer + 1]):
            row, column = (indices[entry], outer) if by_columns else (outer, indices[entry])
            rows[row].append((column, values[entry]))
    sides = names(lp.row_names_, "r", lp.num_row_), lp.row_lower_, rows, lp.row_upper_
    for name, lower, terms, upper in zip(*sides, strict=True):
        builder.add_row(name, lower, terms, upper)
    return builder


# By the package and the name of a model's class, or of one of its bases.
READERS: dict[tuple[str, str], Callable[[Any], _Builder]] = {
    ("pulp", "LpProblem"): _read_pulp,
    ("pyomo", "BlockData"): _read_pyomo,
    ("linopy", "Model"): _read_linopy,
    ("highspy", "_Highs"): _read_highs,
    ("highspy", "HighsModel"): _read_highs,
    ("highspy", "HighsLp"): _read_highs,
}


def _reader_of(model: object) -> Callable[[Any], _Builder] | None:
    keys = ((base.__module__.partition(".")[0], base.__name__) for base in type(model).__mro__)
    return next((READERS[key] for key in keys if key in READERS), None)
