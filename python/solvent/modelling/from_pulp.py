"""PuLP's problems."""

import itertools
from typing import Any

from solvent.errors import BadInput
from solvent.modelling.builder import Builder, Terms, check_fields, unknown, unsupported

# The first line is what is read. The rest is about solving, and says nothing of the program.
KNOWN_FIELDS = {
    *("objective", "constraints", "_constraints", "sense", "_sense", "sos1", "sos2", "_model"),
    *("name", "_variables", "_variable_ids", "dummyVar", "lastUnused", "noOverlap", "resolveOK"),
    *("solver", "_solver", "solverModel", "status", "sol_status", "solutionTime"),
    *("solutionCpuTime", "modifiedVariables", "modifiedConstraints"),
}
# PuLP adds this variable to a problem with no objective when it writes or solves it.
DUMMY = "__dummy"


def read_pulp(problem: Any) -> Builder:
    import pulp

    check_fields(problem, vars(pulp.LpProblem()), KNOWN_FIELDS, pulp.LpProblem)
    # PuLP 4 keeps the sets in its compiled core.
    if problem.has_sos() if hasattr(problem, "has_sos") else problem.sos1 or problem.sos2:
        raise unsupported("special ordered sets")
    if problem.sense not in (pulp.LpMinimize, pulp.LpMaximize):
        raise BadInput(f"the problem's sense is {problem.sense!r}; give LpMinimize or LpMaximize")
    builder = Builder(problem.sense == pulp.LpMaximize)
    places = {
        v.name: builder.add_variable(v.name, v.lowBound, v.upBound, _is_integer(v))
        for v in problem.variables()
        if v.name != DUMMY
    }

    def terms(expression: Any) -> Terms:
        return ((places[v.name], value) for v, value in expression.items() if v.name != DUMMY)

    if problem.objective is not None:
        builder.set_objective(terms(problem.objective), problem.objective.constant)
    # From PuLP 3.3.1 the rows are a list, in which one may have no name. Before, they were a dict.
    rows = problem.constraints
    unnamed = (f"_C{number}" for number in itertools.count(1))
    named = [(r.name or next(unnamed), r) for r in rows()] if callable(rows) else rows.items()
    for name, row in named:
        if row.sense not in (pulp.LpConstraintLE, pulp.LpConstraintEQ, pulp.LpConstraintGE):
            raise unknown(f"the sense {row.sense!r} in the row {name}")
        lower = None if row.sense == pulp.LpConstraintLE else -row.constant
        upper = None if row.sense == pulp.LpConstraintGE else -row.constant
        builder.add_row(name, lower, terms(row), upper)
    return builder


def _is_integer(variable: Any) -> bool:
    """PuLP solves any category but "Integer" as continuous, even "integer" and "binary"."""
    if variable.cat != "Integer" and str(variable.cat).lower() != "continuous":
        raise BadInput(
            f"the variable {variable.name} has the category {variable.cat!r}, which PuLP would "
            "solve as continuous; create it with cat='Continuous', 'Integer' or 'Binary'"
        )
    return bool(variable.cat == "Integer")
