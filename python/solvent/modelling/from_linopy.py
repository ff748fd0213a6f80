"""linopy's models. They are read from their arrays, since `model.matrices` is scaled."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from solvent.errors import BadInput, warn
from solvent.modelling.builder import Builder, Terms, check_fields, unknown, unsupported
from solvent.program import set_products

# The first line is what is read. The rest is about building and solving, or records how rows and
# variables came about.
KNOWN_FIELDS = {
    *("_variables", "_constraints", "_objective"),
    *("_expressions", "_parameters", "_solution", "_dual", "_status", "_termination_condition"),
    *("_xCounter", "_cCounter", "_varnameCounter", "_exprnameCounter", "_connameCounter"),
    *("_pwlCounter", "_dtypes", "_blocks", "_chunk", "_force_dim_names", "_auto_mask", "_sparse"),
    *("_freeze_constraints", "_set_names_in_solver_io", "_solver_dir", "_solver", "solver_model"),
    *("solver_name", "matrices", "_relaxed_registry", "_piecewise_formulations", "__weakref__"),
    "_sos_reformulation_state",
}
KNOWN_OF_OBJECTIVES = {"_expression", "_sense", "_model", "_scaling", "_value"}
# The arrays and attributes of a block.
KNOWN_OF_VARIABLES = {
    *("labels", "lower", "upper", "binary", "integer"),
    *("name", "label_range", "scaling", "solution", "_stashed_lower", "_stashed_upper"),
}
KNOWN_OF_CONSTRAINTS = {
    *("labels", "coeffs", "vars", "sign", "rhs"),
    *("name", "label_range", "scaling", "dual", "slack_positive", "slack_negative"),
}
NOT_LINEAR = {
    "semi_continuous": "the semi-continuous variables",
    "sos_type": "the special ordered sets of",
    "binary_var": "the indicator constraints",
}
# The label of a variable or a row that is masked.
MASKED = -1


def read_linopy(model: Any) -> Builder:
    import linopy

    objective = model.objective
    check_fields(model, linopy.Model.__slots__, KNOWN_FIELDS, linopy.Model)
    check_fields(
        objective, objective.__slots__, KNOWN_OF_OBJECTIVES, lambda: linopy.Model().objective
    )
    if not isinstance(objective.expression, linopy.LinearExpression | linopy.QuadraticExpression):
        raise unknown(f"an objective of type {type(objective.expression).__name__}")
    builder = Builder(objective.sense == "max")
    places: dict[int, int] = {}
    for block_name, block in model.variables.items():
        data = _checked(block_name, block.data, KNOWN_OF_VARIABLES)
        lower, upper = _arrays(data, "lower", "upper")
        if data.attrs["binary"]:
            lower, upper = np.maximum(lower, 0), np.minimum(upper, 1)
        integer = data.attrs["binary"] or data.attrs["integer"]
        for where, label, name in _members(block_name, data.labels):
            places[label] = builder.add_variable(name, lower[where], upper[where], integer)

    def terms(name: str, labels: Any, coefficients: Any) -> Terms:
        present = labels != MASKED
        pairs = zip(labels[present].tolist(), coefficients[present].tolist(), strict=True)
        try:
            return [(places[label], value) for label, value in pairs]
        except KeyError:
            raise BadInput(f"{name} has a variable that is not in the model") from None

    goal = objective.expression
    coefficients = goal.coeffs.values.ravel()
    firsts, seconds = goal.vars.values.ravel(), np.full(len(coefficients), MASKED)
    if "_factor" in goal.vars.dims:
        # A linear term of a quadratic expression has one factor that is masked, which sorts first.
        factors = goal.vars.transpose("_factor", *goal.coeffs.dims).values.reshape(2, -1)
        seconds, firsts = np.sort(factors, axis=0)
    is_linear = seconds == MASKED
    priced = terms("the objective", firsts[is_linear], coefficients[is_linear])
    builder.set_objective(priced, float(goal.const.sum()))
    left, right = (
        terms("the objective", side[~is_linear], coefficients[~is_linear])
        for side in (firsts, seconds)
    )
    set_products(
        builder.milp, ((i, j, value) for (i, value), (j, _) in zip(left, right, strict=True))
    )
    for block_name, block in model.constraints.items():
        data = _checked(block_name, block.data, KNOWN_OF_CONSTRAINTS)
        signs, sides, labels, coefficients = _arrays(data, "sign", "rhs", "vars", "coeffs")
        for where, _, name in _members(block_name, data.labels):
            row = list(terms(name, labels[where], coefficients[where]))
            _add_row(builder, name, row, signs[where], sides[where])
    return builder


def _checked(name: str, data: Any, known: set[str]) -> Any:
    used = {*data.data_vars, *(key for key, value in data.attrs.items() if np.any(value))}
    for key, what in NOT_LINEAR.items():
        if key in used:
            raise unsupported(f"{what} {name}")
    if others := used - known:
        raise unknown(f"{min(map(str, others))!r} in the data of {name}")
    return data


def _arrays(data: Any, *names: str) -> list[Any]:
    """With the axes of the labels, and then any axis of terms."""
    labels = data.labels
    return [data[n].broadcast_like(labels).transpose(*labels.dims, ...).values for n in names]


def _add_row(
    builder: Builder, name: str, terms: list[tuple[int, float]], sign: str, side: float
) -> None:
    if sign not in ("<=", "=", ">="):
        raise unknown(f"the sign {str(sign)!r} in the row {name}")
    lower, upper = -np.inf if sign == "<=" else side, np.inf if sign == ">=" else side
    if any(value for _, value in terms):
        builder.add_row(name, lower, terms, upper)
    elif terms and not lower <= 0 <= upper:
        warn(f"the row {name} says 0 {sign} {side:g}; it is left out, as linopy leaves it out")


def _members(name: str, labels: Any) -> Iterator[tuple[tuple[int, ...], int, str]]:
    """The position, the label and the name of each member of a block that is not masked."""

    def text(coordinate: Any) -> str:
        return ",".join(map(str, coordinate)) if isinstance(coordinate, tuple) else str(coordinate)

    axes = [list(map(text, labels.get_index(dimension))) for dimension in labels.dims]
    for where, label in np.ndenumerate(labels.values):
        if label != MASKED:
            indices = ",".join(axis[i] for axis, i in zip(axes, where, strict=True))
            yield where, int(label), f"{name}[{indices}]" if axes else name
