"""highspy's Highs, HighsModel and HighsLp."""

from typing import Any

import numpy as np

from solvent.errors import BadInput
from solvent.modelling.builder import Builder, Terms, check_fields, unknown, unsupported
from solvent.program import set_products

KNOWN_OF_MODELS = {"lp_", "hessian_"}
# The last line is what a solve keeps for itself.
KNOWN_OF_LPS = {
    *("num_col_", "col_names_", "col_lower_", "col_upper_", "integrality_", "col_cost_", "offset_"),
    *("num_row_", "row_names_", "row_lower_", "row_upper_", "a_matrix_", "sense_"),
    *("model_name_", "scale_", "mods_"),
}
IS_INTEGER = {"kContinuous": False, "kInteger": True, "kImplicitInteger": True}
IS_BY_COLUMNS = {"kColwise": True, "kRowwise": False, "kRowwisePartitioned": False}


def read_highs(given: Any) -> Builder:
    import highspy

    def check(part: Any, kind: type, known: set[str]) -> None:
        check_fields(part, (name for name in vars(kind) if name[0] != "_"), known, kind)

    is_solver = isinstance(given, highspy._core._Highs)
    lp = given.getModel() if is_solver else given
    products: list[tuple[int, int, float]] = []
    if isinstance(lp, highspy.HighsModel):
        check(lp, highspy.HighsModel, KNOWN_OF_MODELS)
        products = _products_of(lp.hessian_)
        lp = lp.lp_
    check(lp, highspy.HighsLp, KNOWN_OF_LPS)
    maximize, costs, constant = lp.sense_ == highspy.ObjSense.kMaximize, lp.col_cost_, lp.offset_
    if is_solver and (objectives := _further_objectives(given)):
        if products:
            raise unsupported("several objectives beside a quadratic one")
        # HiGHS minimizes their weighted sum, and ignores the model's own sense and costs.
        costs = sum(one.weight * np.array(one.coefficients) for one in objectives)
        maximize, constant = False, sum(one.weight * one.offset for one in objectives)

    builder = Builder(maximize)
    kinds = [kind.name for kind in lp.integrality_] or ["kContinuous"] * lp.num_col_
    columns = _names(lp.col_names_, "x", lp.num_col_), lp.col_lower_, lp.col_upper_, kinds
    for name, lower, upper, kind in zip(*columns, strict=True):
        if kind.startswith("kSemi"):
            raise unsupported(f"the semi-continuous variable {name}")
        if kind not in IS_INTEGER:
            raise unknown(f"the variable {name} of type {kind}")
        builder.add_variable(name, lower, upper, IS_INTEGER[kind])
    if is_solver and any(builder.milp.integer):
        _check_search(given)
    builder.set_objective(enumerate(costs), constant)
    set_products(builder.milp, products)
    rows = _names(lp.row_names_, "r", lp.num_row_), lp.row_lower_, _rows_of(lp), lp.row_upper_
    for name, lower, terms, upper in zip(*rows, strict=True):
        builder.add_row(name, lower, terms, upper)
    return builder


def _products_of(hessian: Any) -> list[tuple[int, int, float]]:
    """The objective has half of z @ hessian @ z, and HiGHS may hold one triangle of that matrix."""
    if hessian.format_.name not in ("kTriangular", "kSquare"):
        raise unknown(f"a Hessian in the format {hessian.format_.name}")
    is_square = hessian.format_.name == "kSquare"
    starts, rows, values = hessian.start_, hessian.index_, hessian.value_
    return [
        (rows[k], j, values[k] / 2 if is_square or rows[k] == j else values[k])
        for j in range(len(starts) - 1)
        for k in range(starts[j], starts[j + 1])
        if values[k]
    ]


def _further_objectives(solver: Any) -> list[Any]:
    """Those of addLinearObjective, which are in the solver and not in its model."""
    if not hasattr(solver, "getNumLinearObjectives"):
        raise BadInput(
            "highspy before 1.12 does not tell whether a model has several objectives; upgrade it, "
            "or give getModel() of a model that has one"
        )
    objectives = [solver.getLinearObjective(i) for i in range(solver.getNumLinearObjectives())]
    if objectives and not solver.getOptions().blend_multi_objectives:
        raise unsupported("objectives in order of priority")
    return objectives


def _check_search(solver: Any) -> None:
    if solver.getOptions().solve_relaxation:
        raise BadInput(
            "the model has integer variables and the option solve_relaxation; make them "
            "continuous, or turn the option off"
        )
    lazy_rows = getattr(solver, "cbMipDefineLazyConstraints", None)
    if lazy_rows is not None and lazy_rows.callbacks:
        raise unsupported("a callback for lazy constraints")


def _names(given: list[str], prefix: str, count: int) -> list[str]:
    return [(given[i] if i < len(given) else "") or f"{prefix}{i}" for i in range(count)]


def _rows_of(lp: Any) -> list[Terms]:
    matrix = lp.a_matrix_
    if matrix.format_.name not in IS_BY_COLUMNS:
        raise unknown(f"a matrix in the format {matrix.format_.name}")
    by_columns = IS_BY_COLUMNS[matrix.format_.name]
    starts, indices, values = matrix.start_, matrix.index_, matrix.value_
    rows: list[list[tuple[int, float]]] = [[] for _ in range(lp.num_row_)]
    for outer in range(len(starts) - 1):
        for entry in range(starts[outer], starts[outer + 1]):
            row, column = (indices[entry], outer) if by_columns else (outer, indices[entry])
            rows[row].append((column, values[entry]))
    return list(rows)
