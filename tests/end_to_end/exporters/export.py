"""Writes one model, as LP and MPS, with the tool that the first argument names.

Each tool runs in a process of its own, since several bring their own copies of one solver.
"""

import sys
from itertools import product

ITEMS, WEEKS = ["chair", "table"], ["w1", "w2"]
PAIRS = list(product(ITEMS, WEEKS))
PROFITS = dict(zip(PAIRS, [5, 4, 8, 7], strict=True))
HOURS = {"chair": 2, "table": 3}
# Some tools drop all names from an LP file if one has square brackets.
ROUND = "make({},{})"


def state(make, inflow, is_open):
    """The objective, the rows by name, and the sum that lies between 3 and 9."""
    objective = sum(PROFITS[p] * make[p] for p in PAIRS) - 1.5 * inflow - 3 * is_open
    rows = {f"hours[{w}]": sum(HOURS[i] * make[i, w] for i in ITEMS) - inflow <= 12 for w in WEEKS}
    rows["link"] = inflow - 5 * is_open <= 0
    return objective, rows, sum(make[p] for p in PAIRS)


def named(add, pattern="make[{},{}]"):
    return {pair: add(pattern.format(*pair)) for pair in PAIRS}


def pulp_variable(problem, *arguments, **options):
    """Before PuLP 3.3.1, a variable did not belong to a problem."""
    import pulp

    return getattr(problem, "add_variable", pulp.LpVariable)(*arguments, **options)


def pulp(stem):
    import pulp

    model = pulp.LpProblem("plan", pulp.LpMaximize)
    make = {pair: pulp_variable(model, f"make_{pair}", 0, cat="Integer") for pair in PAIRS}
    inflow, is_open = (
        pulp_variable(model, "inflow", 0, 5),
        pulp_variable(model, "open", cat="Binary"),
    )
    objective, rows, total = state(make, inflow, is_open)
    model += objective
    for name, row in (rows | {"least": total >= 3, "most": total <= 9}).items():
        model += row, name
    model.writeLP(f"{stem}.lp")
    model.writeMPS(f"{stem}.mps")
    return model


def pyomo(stem):
    import pyomo.environ as pyo

    model = pyo.ConcreteModel()
    model.make = pyo.Var(ITEMS, WEEKS, within=pyo.NonNegativeIntegers)
    model.inflow, model.open = pyo.Var(bounds=(0, 5)), pyo.Var(within=pyo.Binary)
    objective, rows, total = state(model.make, model.inflow, model.open)
    model.profit = pyo.Objective(expr=objective, sense=pyo.maximize)
    model.rows = pyo.Constraint(list(rows), rule=lambda _, name: rows[name])
    model.total = pyo.Constraint(expr=(3, total, 9))
    for ending in ("lp", "mps"):
        model.write(f"{stem}.{ending}", io_options={"symbolic_solver_labels": True})
    return model


def linopy(stem):
    import linopy
    import pandas

    model = linopy.Model()
    coords = [pandas.Index(ITEMS, name="item"), pandas.Index(WEEKS, name="week")]
    block = model.add_variables(lower=0, coords=coords, name="make", integer=True)
    make = {(i, w): block.sel(item=i, week=w, drop=True) for i, w in PAIRS}
    inflow = model.add_variables(lower=0, upper=5, name="inflow")
    objective, rows, total = state(make, inflow, model.add_variables(name="open", binary=True))
    for name, row in (rows | {"least": total >= 3, "most": total <= 9}).items():
        model.add_constraints(row, name=name.replace("[", "_").replace("]", ""))
    model.add_objective(objective, sense="max")
    for ending in ("lp", "mps"):
        model.to_file(f"{stem}.{ending}", explicit_coordinate_names=True, progress=False)
    return model


def mip(stem):
    import mip

    model = mip.Model("plan", sense=mip.MAXIMIZE, solver_name=mip.CBC)
    make = named(lambda name: model.add_var(name, var_type=mip.INTEGER), ROUND)
    inflow, is_open = model.add_var("inflow", ub=5), model.add_var("open", var_type=mip.BINARY)
    model.objective, rows, total = state(make, inflow, is_open)
    for name, row in (rows | {"least": total >= 3, "most": total <= 9}).items():
        model.add_constr(row, name)
    model.write(f"{stem}.lp")
    model.write(f"{stem}.mps")


def ortools(stem):
    from ortools.linear_solver import pywraplp

    model = pywraplp.Solver.CreateSolver("SCIP")
    make = named(lambda name: model.IntVar(0, model.infinity(), name))
    objective, rows, _ = state(make, model.NumVar(0, 5, "inflow"), model.BoolVar("open"))
    for name, row in rows.items():
        model.Add(row, name)
    total = model.RowConstraint(3, 9, "total")
    for variable in make.values():
        total.SetCoefficient(variable, 1)
    model.Maximize(objective)
    with open(f"{stem}.lp", "w") as lp, open(f"{stem}.mps", "w") as mps:
        lp.write(model.ExportModelAsLpFormat(False))
        mps.write(model.ExportModelAsMpsFormat(False, False))


def pyscipopt(stem):
    import pyscipopt

    model = pyscipopt.Model("plan")
    make = named(lambda name: model.addVar(name, vtype="I"))
    objective, rows, total = state(make, model.addVar("inflow", ub=5), model.addVar("open", "B"))
    for name, row in (rows | {"total": (total >= 3) <= 9}).items():
        model.addCons(row, name)
    model.setObjective(objective, "maximize")
    for ending in ("lp", "mps"):
        model.writeProblem(f"{stem}.{ending}")


def highspy(stem):
    import highspy

    model = highspy.Highs()
    make = named(lambda name: model.addIntegral(name=name), ROUND)
    inflow, is_open = model.addVariable(ub=5, name="inflow"), model.addBinary(name="open")
    objective, rows, total = state(make, inflow, is_open)
    for name, row in (rows | {"total": total == [3, 9]}).items():
        model.addConstr(row, name=name)
    model.setObjective(objective, highspy.ObjSense.kMaximize)
    for ending in ("lp", "mps"):
        model.writeModel(f"{stem}.{ending}")
    return model


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
