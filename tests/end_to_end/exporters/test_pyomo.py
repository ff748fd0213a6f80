import export
import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from pyomo import dae, gdp, mpec, network
from pyomo.repn import generate_standard_repn

import solvent


def small():
    """At best 10."""
    m = pyo.ConcreteModel()
    m.x = pyo.Var(bounds=(0, 10))
    m.gain = pyo.Objective(expr=m.x, sense=pyo.maximize)
    return m


def with_fixed():
    m = small()
    m.f, m.g = pyo.Var(), pyo.Var()
    m.f.fix(2)
    m.g.fix(3)
    return m


def test_a_model_trains_as_its_file_does(trains_as_its_file_does):
    names = [*(f"make[{item},{week}]" for item, week in export.PAIRS), "inflow", "open"]
    trains_as_its_file_does(export.pyomo("plan"), names)


@pytest.mark.parametrize("value", [0.9999999, 0.5, 1, 2])
def test_a_fixed_variable_is_its_value_whatever_its_domain(optimum, value):
    m = small()
    m.b = pyo.Var(domain=pyo.Binary)
    m.b.fix(value, skip_validation=True)
    m.link = pyo.Constraint(expr=m.x <= 4 * m.b)
    assert optimum(m) == pytest.approx(4 * value, rel=1e-12)


@pytest.mark.parametrize(
    ("objective", "coefficients", "constant"),
    [
        (lambda x, f, g: f * x + 5 * g, [2, 0, 5], 0),
        (lambda x, f, g: x * f + 5 * f + 1, [2, 5, 0], 1),
        (lambda x, f, g: f * (x + g), [2, 0, 2], 0),
        (lambda x, f, g: g * f + x * f, [2, 0, 2], 0),
        (lambda x, f, g: -(x - g) / f, [-0.5, 0, 0.5], 0),
        (lambda x, f, g: f**2 * x + pyo.exp(f - 2) + g, [4, 0, 1], 1),
    ],
)
def test_a_fixed_variable_is_a_number_only_as_a_factor(optimum, objective, coefficients, constant):
    m = with_fixed()
    m.gain.expr = objective(m.x, m.f, m.g)
    milp = solvent.as_program(m).milp
    assert (list(milp.objective), milp.objective_constant) == (coefficients, constant)
    assert optimum(m, [[2, 0, 0]]) == 20 + constant


def test_random_expressions_are_read_as_pyomo_reads_them():
    draws = np.random.default_rng(0)
    m = with_fixed()
    m.y, m.p = pyo.Var(), pyo.Param(initialize=1.5, mutable=True)
    m.named = pyo.Expression(expr=m.f * m.y - m.p)

    def draw(depth):
        if depth == 0:
            return [m.x, m.y, m.f, m.g, m.p, m.named, 4][draws.integers(7)]
        a, b = draw(depth - 1), draw(draws.integers(depth))
        return [a + b, a - b, a * b, -a, a / m.g, a / m.p, a**1][draws.integers(7)]

    linear = 0
    for _ in range(300):
        m.gain.expr = draw(3)
        form = generate_standard_repn(m.gain.expr, quadratic=False)
        if not form.is_linear():
            continue
        linear += 1
        milp = solvent.as_program(m).milp
        m.x.value, m.y.value = draws.uniform(1, 9, 2)
        ours = np.dot(milp.objective, [m.x.value, 2, 3, m.y.value]) + milp.objective_constant
        assert ours == pytest.approx(pyo.value(m.gain))
    assert linear > 100


def disjunction(m):
    m.either = gdp.Disjunction(expr=[[m.x <= 3], [m.x == 7]])


def logic(m):
    m.a, m.b = pyo.BooleanVar(), pyo.BooleanVar()
    m.za, m.zb = pyo.Var(domain=pyo.Binary), pyo.Var(domain=pyo.Binary)
    m.a.associate_binary_var(m.za)
    m.b.associate_binary_var(m.zb)
    m.one = pyo.LogicalConstraint(expr=pyo.atmost(1, m.a, m.b))
    m.link = pyo.Constraint(expr=m.x <= 3 * m.za + 7 * m.zb)


def dynamics(m):
    m.t = dae.ContinuousSet(bounds=(0, 1))
    m.level = pyo.Var(m.t)
    m.level[0].fix(0)
    m.rate = dae.DerivativeVar(m.level)
    m.flow = pyo.Constraint(m.t, rule=lambda m, t: m.rate[t] == 7)
    m.link = pyo.Constraint(expr=m.x <= m.level[1])


def arcs(m):
    m.y = pyo.Var(bounds=(0, 7))
    m.inlet, m.outlet = network.Port(initialize={"v": m.x}), network.Port(initialize={"v": m.y})
    m.pipe = network.Arc(source=m.outlet, destination=m.inlet)


def complementarity(m):
    m.y = pyo.Var(bounds=(1, 2))
    m.pair = mpec.Complementarity(expr=mpec.complements(m.x <= 7, m.y >= 0))


@pytest.mark.parametrize(
    ("add", "transformations"),
    [
        (disjunction, ["gdp.bigm"]),
        (disjunction, ["gdp.hull"]),
        (logic, ["core.logical_to_linear"]),
        (logic, ["contrib.logical_to_disjunctive", "gdp.bigm"]),
        (dynamics, ["dae.finite_difference"]),
        (arcs, ["network.expand_arcs"]),
        (complementarity, ["mpec.simple_disjunction", "gdp.bigm"]),
    ],
)
def test_a_model_is_refused_until_it_is_transformed(optimum, refused, add, transformations):
    m = small()
    add(m)
    for name in transformations:
        if name == transformations[0]:
            refused(m, "which no transformation has replaced")
        pyo.TransformationFactory(name).apply_to(m)
    assert optimum(m) == pytest.approx(7)


@pytest.mark.parametrize("form", ["CC", "INC", "SOS2"])
def test_piecewise_functions(optimum, refused, form):
    m = small()
    m.y = pyo.Var()
    points = {"pw_pts": [0, 2, 5, 10], "f_rule": [0, 1, 7, 3]}
    m.curve = pyo.Piecewise(m.y, m.x, **points, pw_constr_type="EQ", pw_repn=form)
    m.gain.expr = m.y
    if form == "SOS2":
        refused(m, "SOSConstraint")
    else:
        assert optimum(m) == pytest.approx(7)


def test_suffixes_that_add_to_the_program_are_refused(optimum, refused):
    m = small()
    m.dual, m.priority = pyo.Suffix(direction=pyo.Suffix.IMPORT), pyo.Suffix(direction=1)
    m.sosno = pyo.Suffix(direction=pyo.Suffix.EXPORT)
    m.priority[m.x] = 1
    assert optimum(m) == 10
    m.sosno[m.x] = 1
    refused(m, "Suffix sosno")


def test_a_quadratic_objective_is_read_from_the_model_and_its_files(has_the_squares):
    m = pyo.ConcreteModel()
    m.x, m.y = pyo.Var(bounds=(0, 9)), pyo.Var(bounds=(0, 9))
    m.room = pyo.Constraint(expr=m.x + m.y <= 20)
    m.cost = pyo.Objective(expr=(m.x - 3) ** 2 + (m.x - m.y) * (m.x - m.y) + 2 * m.y**2 / 2 - 9)
    for name in ("squares.lp", "squares.mps"):
        m.write(name)
    has_the_squares(m, "squares.lp", "squares.mps")


def test_what_is_not_linear_is_refused(refused):
    for part, words in [
        (lambda m: pyo.Constraint(expr=m.x * m.x <= 1), "the quadratic row part"),
        (lambda m: pyo.Constraint(expr=m.x**3 <= 1), "nonlinear expression in part"),
        (lambda m: pyo.Constraint(expr=m.f / m.x <= 1), "nonlinear expression in part"),
        (lambda m: pyo.Constraint(expr=abs(m.x) <= 1), "nonlinear expression in part"),
        (lambda m: pyo.Constraint(expr=np.nan * m.x <= 1), "coefficient of x in part is nan"),
        (lambda m: pyo.Var(domain=pyo.RangeSet(0, 10, 2)), "domain"),
        (lambda m: pyo.Objective(expr=m.x), "2 active objectives"),
    ]:
        m = with_fixed()
        m.part = part(m)
        refused(m, words)


def test_dates(finds_days):
    m = pyo.ConcreteModel()
    m.x = pyo.Var(list(pd.date_range("2026-03-01", periods=3)), bounds=(0, 1))
    m.gain = pyo.Objective(expr=pyo.summation(m.x), sense=pyo.maximize)
    m.one = pyo.Constraint(expr=pyo.summation(m.x) <= 1)
    m.write("days.lp", io_options={"symbolic_solver_labels": True})
    finds_days(m)
    finds_days("days.lp")
