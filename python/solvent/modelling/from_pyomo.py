"""Pyomo's concrete models."""

from collections.abc import Iterator
from typing import Any

from solvent.errors import BadInput
from solvent.modelling.builder import Builder, Terms, unknown, unsupported
from solvent.program import set_products

# The first line is what is read. The rest have an effect only through an active constraint, so a
# transformation that makes a model linear leaves them behind.
KNOWN_COMPONENTS = {
    *("Var", "Constraint", "Objective", "Block", "Suffix"),
    *("Param", "Set", "RangeSet", "SetOf", "ContinuousSet", "Expression", "BooleanVar", "Port"),
    *("Connector", "ExternalFunction", "BuildAction", "BuildCheck"),
}
# These guide a solver and change no optimum. Others, such as sosno, add to the program.
KNOWN_SUFFIXES = {
    *("dual", "rc", "slack", "sstatus", "priority", "direction", "scaling_factor", "BigM"),
    *("ipopt_zL_in", "ipopt_zU_in"),
}


def read_pyomo(model: Any) -> Builder:
    import pyomo.environ as pyo

    if not model.is_constructed():
        raise BadInput("the Pyomo model is abstract; give the result of its create_instance()")
    _check_components(model)
    objectives = list(model.component_data_objects(pyo.Objective, active=True))
    if len(objectives) != 1:
        raise BadInput(
            f"the Pyomo model has {len(objectives)} active objectives, and needs one for its "
            "sense; where all costs are predicted, Objective(expr=0, sense=maximize) will do"
        )
    builder = Builder(objectives[0].sense == pyo.maximize)
    places: dict[int, int] = {}

    def place_of(variable: Any) -> int:
        if id(variable) not in places:
            places[id(variable)] = _add_variable(builder, variable)
        return places[id(variable)]

    def read(name: str, expression: Any, is_row: bool) -> tuple[Terms, float]:
        terms: dict[int, list[Any]] = {0: [], 1: [], 2: []}
        for factors, value in _terms_of(name, expression):
            terms[len(factors)].append((*map(place_of, factors), value))
        if terms[2] and is_row:
            raise unsupported(f"the quadratic row {name}")
        set_products(builder.milp, terms[2])
        return terms[1], sum(value for (value,) in terms[0])

    for variable in model.component_data_objects(pyo.Var, active=True):
        place_of(variable)
    builder.set_objective(*read(objectives[0].name, objectives[0].expr, is_row=False))
    for row in model.component_data_objects(pyo.Constraint, active=True):
        terms, constant = read(row.name, row.body, is_row=True)
        lower, upper = (None if side is None else side - constant for side in (row.lb, row.ub))
        builder.add_row(row.name, lower, terms, upper)
    return builder


def _check_components(model: Any) -> None:
    for part in model.component_objects(active=True):
        kind = part.ctype.__name__
        if kind == "Suffix" and part.local_name not in KNOWN_SUFFIXES:
            if part.export_enabled() and len(part):
                raise unknown(f"the exported Suffix {part.name}")
        elif kind not in KNOWN_COMPONENTS:
            members = part.values() if part.is_indexed() else [part]
            if any(getattr(member, "active", True) for member in members):
                raise unsupported(f"the {kind} {part.name}, which no transformation has replaced")


def _add_variable(builder: Builder, variable: Any) -> int:
    name, value = variable.name, variable.value
    if not variable.fixed:
        if not variable.is_continuous() and not variable.is_integer():
            raise unsupported(f"the variable {name}, whose domain is no interval of numbers")
        lower, upper = variable.bounds
        return builder.add_variable(name, lower, upper, variable.is_integer())
    if value is None:
        raise BadInput(f"the variable {name} is fixed, and has no value")
    # To Pyomo a fixed variable is its value, even one outside its domain, as a solver's 0.9999999.
    return builder.add_variable(name, value, value, variable.is_integer() and value % 1 == 0)


def _terms_of(name: str, expression: Any) -> Iterator[tuple[tuple[Any, ...], float]]:
    """Each term's variables, of which there are up to two, and its coefficient.

    A fixed variable keeps its term, so that a predicted cost replaces its coefficient. Pyomo's own
    reader would move it into the constant. Only as a factor does it count as the number that it is.
    """
    from pyomo.core import expr
    from pyomo.repn import generate_standard_repn

    def is_number(node: Any) -> bool:
        return not expr.is_potentially_variable(node)

    def value_of(node: Any) -> float | None:
        """None if it depends on a variable that is not fixed."""
        if is_number(node):
            return float(expr.value(node))
        form = generate_standard_repn(node, quadratic=False)
        return float(form.constant) if form.is_constant() else None

    def expand(scale: float, node: Any) -> Iterator[tuple[tuple[Any, ...], float]]:
        form = generate_standard_repn(node, quadratic=True)
        if form.nonlinear_expr is not None:
            raise unsupported(f"a nonlinear expression in {name}")
        yield (), scale * form.constant
        variables = [*((one,) for one in form.linear_vars), *form.quadratic_vars]
        for factors, value in zip(
            variables, (*form.linear_coefs, *form.quadratic_coefs), strict=True
        ):
            yield factors, scale * value

    pending: list[tuple[float, Any]] = [(1.0, expression)]
    # Which of two fixed factors is the coefficient shows in the other terms, so those go first.
    undecided: list[tuple[float, Any]] = []
    coefficients: set[int] = set()
    while pending or undecided:
        is_last_chance = not pending
        scale, node = (pending or undecided).pop()
        if is_number(node):
            yield (), scale * expr.value(node)
        elif node.is_variable_type():
            yield (node,), scale
        elif node.is_named_expression_type():
            pending.append((scale, node.expr))
        elif isinstance(node, expr.SumExpression):
            pending.extend((scale, term) for term in reversed(node.args))
        elif isinstance(node, expr.NegationExpression):
            pending.append((-scale, node.args[0]))
        elif isinstance(node, expr.DivisionExpression) and (divisor := value_of(node.args[1])):
            pending.append((scale / divisor, node.args[0]))
        elif isinstance(node, expr.ProductExpression):
            factor, rest = sorted(
                node.args, key=lambda side: (not is_number(side), id(side) not in coefficients)
            )
            value = value_of(factor)
            if value is None:
                factor, rest, value = rest, factor, value_of(rest)
            elif not (is_number(factor) or is_last_chance or value_of(rest) is None):
                undecided.append((scale, node))
                continue
            if value is None:
                yield from expand(scale, node)
                continue
            if not is_number(factor):
                coefficients.add(id(factor))
            if value:
                pending.append((scale * value, rest))
        else:
            yield from expand(scale, node)
