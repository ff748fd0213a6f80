import datetime

import export
import pandas as pd
import pulp
import pytest
from export import pulp_variable

import solvent


def one_variable(**category):
    """At best 2.5, or 2 if x is an integer."""
    problem = pulp.LpProblem("p", pulp.LpMaximize)
    x = pulp_variable(problem, "x", **category)
    problem += x
    problem += 2 * x <= 5
    return problem, x


def test_a_model_trains_as_its_file_does(trains_as_its_file_does):
    model = export.pulp("plan")
    trains_as_its_file_does(model, [variable.name for variable in model.variables()])


@pytest.mark.parametrize(
    ("category", "best"), [("Continuous", 2.5), ("continuous", 2.5), ("Integer", 2), ("Binary", 1)]
)
def test_categories(optimum, category, best):
    assert optimum(one_variable(cat=category)[0]) == best


@pytest.mark.parametrize("category", ["integer", "binary", "SemiContinuous"])
def test_a_category_that_pulp_does_not_know_is_never_an_integer(optimum, refused, category):
    problem, x = one_variable(cat=category)
    # PuLP 4 keeps no trace of the word.
    if x.cat == category:
        refused(problem, f"x has the category '{category}'")
    else:
        assert optimum(problem) == 2.5


def test_a_constant_a_fixed_variable_and_no_objective(optimum):
    problem, x = one_variable()
    problem.setObjective(3 * x + 100)
    x.setInitialValue(1.5)
    x.fixValue()
    assert optimum(problem) == 104.5
    bare = pulp.LpProblem("bare")
    bare += pulp_variable(bare, "y", 0) >= 2
    bare.writeLP("bare.lp")
    assert solvent.as_program(bare).variable_names == ["y"]
    assert optimum(bare, [[3]]) == 6


@pytest.mark.parametrize("options", [{}, {"with_objsense": True}])
def test_an_mps_file_keeps_the_objectives_signs(optimum, options):
    problem, _ = one_variable()
    problem.writeMPS("plan.mps", **options)
    assert optimum("plan.mps") == 2.5


@pytest.mark.parametrize("order", [1, 2])
def test_ordered_sets_are_refused(refused, order):
    problem, x = one_variable()
    members = {x: 1, pulp_variable(problem, "y", 0, 1): 2}
    if hasattr(problem, "add_sos_group"):
        problem.add_sos_group(getattr(pulp._rustcore.SosKind, f"Sos{order}"), "set", members)
    else:
        getattr(problem, f"sos{order}")["set"] = members
    refused(problem, "special ordered sets")


def test_an_unknown_sense_is_refused(refused):
    problem, _ = one_variable()
    problem.sense = "max"
    refused(problem, "sense is 'max'")


def test_a_later_releases_field_is_refused_once_it_is_used(optimum, refused, monkeypatch):
    original = pulp.LpProblem.__init__

    def with_cones(problem, *arguments):
        original(problem, *arguments)
        problem.cones = []

    monkeypatch.setattr(pulp.LpProblem, "__init__", with_cones)
    problem, x = one_variable()
    problem.note_of_the_user = "changes nothing"
    assert optimum(problem) == 2.5
    problem.cones.append(x)
    refused(problem, r"LpProblem\.cones")


@pytest.mark.parametrize("day_of", [pd.Timestamp, datetime.date, datetime.datetime])
@pytest.mark.parametrize("in_tuple", [False, True])
def test_dates(finds_days, day_of, in_tuple):
    problem = pulp.LpProblem("p", pulp.LpMaximize)
    days = [day_of(2026, 3, day) for day in (1, 2, 3)]
    x = [pulp_variable(problem, f"x_{(day,) if in_tuple else day}", 0, 1) for day in days]
    problem += pulp.lpSum(x) <= 1
    finds_days(problem)
