from pathlib import Path

import export
import linopy
import pandas as pd
import pytest

import solvent

TOWNS = pd.Index(["New York", "Bath", "Ely"], name="town")


def needs(feature):
    return pytest.mark.skipif(not hasattr(linopy.Model, feature), reason="not in this release")


def small(**options):
    """At best 4 + 5 + 6."""
    model = linopy.Model()
    ship = model.add_variables(0, pd.Series([4, 5, 6], TOWNS), name="ship", **options)
    model.add_objective(ship.sum(), sense="max")
    return model, ship


def test_a_model_trains_as_its_file_does(trains_as_its_file_does):
    names = [*(f"make[{item},{week}]" for item, week in export.PAIRS), "inflow", "open"]
    model = export.linopy("plan")
    assert solvent.as_program(model).variable_names == names
    trains_as_its_file_does(model, names)


def test_masked_members_are_left_out(client):
    present = pd.Series([True, False, True], TOWNS)
    model, ship = small(mask=present)
    model.add_constraints(ship >= pd.Series([1, 1, 2], TOWNS), name="least", mask=present)
    assert solvent.as_program(model).milp.row_names == ["least[New York]", "least[Ely]"]
    model.add_objective(-ship.sel(town="New York") + ship.sel(town="Ely"), overwrite=True)
    solved = client.solve(model).to_frame().iloc[0].to_dict()
    assert solved == {"ship[New York]": 4, "ship[Ely]": 2}


def test_bounds_and_sides_follow_their_coordinates(optimum):
    model = linopy.Model()
    days = pd.Index([1, 2], name="day")
    most = pd.DataFrame([[1, 2], [3, 4], [5, 6]], TOWNS, days)
    ship = model.add_variables(0, coords=[days, TOWNS], name="ship")
    model.add_constraints(ship + ship <= most, name="most")
    model.add_objective((ship * most).sum(), sense="max")
    assert optimum(model) == (most**2).sum().sum() / 2


def test_a_broken_row_without_terms_is_not_left_out_in_silence(optimum):
    model, ship = small()
    model.add_constraints(0 * ship.sum() >= 1, name="least")
    with pytest.warns(solvent.SolventWarning, match="least says 0 >= 1"):
        assert optimum(model) == 15


def test_a_solved_model_is_read_as_before():
    model, ship = small()
    model.add_constraints(ship.sum() <= 9)
    before = solvent.as_program(model).milp
    model.solve("highs", output_flag=False)
    assert solvent.as_program(model).milp == before


def test_a_quadratic_objective_is_read_from_the_model_and_its_files(has_the_squares):
    model = linopy.Model()
    x, y = (model.add_variables(0, 9, name=name) for name in "xy")
    model.add_constraints(x + y <= 20)
    model.add_objective(2 * x * x - 2 * x * y + 2 * y * y - 6 * x)
    for name in ("squares.lp", "squares.mps"):
        model.to_file(Path(name))
    has_the_squares(model, "squares.lp", "squares.mps")


def test_what_is_not_known_is_refused(refused):
    model, ship = small()
    ship.attrs["cone"] = "second order"
    refused(model, "'cone' in the data of ship")
    model, ship = small()
    model.add_constraints(ship <= 3, name="most").data["lazy"] = True
    refused(model, "'lazy' in the data of most")


@needs("add_indicator_constraints")
def test_the_newer_kinds_of_variables_and_rows_are_refused(refused):
    model, ship = small()
    model.add_variables(1, 5, name="batch", semi_continuous=True)
    refused(model, "semi-continuous variables batch")
    model, ship = small()
    model.add_indicator_constraints(model.add_variables(binary=True), 1, ship.sum() <= 1, name="if")
    refused(model, "indicator constraints if")


@needs("apply_sos_reformulation")
def test_ordered_sets_are_refused_until_they_are_reformulated(optimum, refused):
    model = linopy.Model()
    x = model.add_variables(0, pd.Series([4, 5], pd.Index([1, 2], name="i")), name="x")
    model.add_objective(x.sum(), sense="max")
    model.add_sos_constraints(x, sos_type=1, sos_dim="i")
    refused(model, "special ordered sets of x")
    model.apply_sos_reformulation()
    assert optimum(model) == 5


@needs("sparse")
@pytest.mark.parametrize("sparse", [False, True])
def test_fixed_relaxed_scaled_and_sparse_parts(optimum, sparse):
    with linopy.options as options:
        options.set_value(semantics="v1")
        model = linopy.Model(sparse=sparse)
        x, y = (model.add_variables(0, 9, name=name, integer=True) for name in "xy")
        z = model.add_variables(0, 9, name="z", scaling=100)
        x.fix(1)
        y.relax()
        model.add_constraints(2 * y <= 5, scaling=10)
        model.add_constraints(z - x <= 3)
        model.add_objective(x + y + z, sense="max", scaling=3)
        assert optimum(model) == 1 + 2.5 + 4


def test_dates(client, finds_days):
    model = linopy.Model()
    x = model.add_variables(0, 1, [pd.date_range("2026-03-01", periods=3, name="t")], name="x")
    model.add_constraints(x.sum() <= 1)
    model.add_objective(x.sum(), sense="max")
    model.to_file("days.lp", explicit_coordinate_names=True, progress=False)
    finds_days(model)
    finds_days(model, "x[0{}.03.2026]")
    finds_days("days.lp", "x[2026-03-0{} 00:00:00]")
    truth = pd.DataFrame({"x[2026-03-03]": [5], "x[2026-03-01]": [1], "x[2026-03-02]": [2]})
    assert solvent.regret(client, model, -truth + 9, truth).mean == 4
