"""Checks of the Python client that need a library which clashes with the test environment's.

The first argument names a check, and the second the history of the model in export.py.
"""

import sys

import export
import numpy as np
import pandas as pd

import solvent

QUICK = {"recipe": "linear", "epochs": 3, "progress": False}


def refusal(model):
    try:
        solvent.as_program(model)
    except solvent.BadInput as error:
        return str(error)
    raise AssertionError("the model was accepted")


def trains_as_its_file_does(client, model, history, names):
    assert solvent.as_program(model).variable_names == names
    held, exported = (client.train(task, history, **QUICK) for task in (model, "plan.lp"))
    assert held.result.weights_sha256 == exported.result.weights_sha256
    assert client.solve(model).objectives == client.solve("plan.lp").objectives
    decision = held.predict(history, model)[0]
    assert [decision.values[name] for name in names] == list(decision.values.values())


def linopy(client, history):
    import linopy

    names = [*(f"make[{item},{week}]" for item, week in export.PAIRS), "inflow", "open"]
    trains_as_its_file_does(client, export.linopy("plan"), history, names)

    model = linopy.Model()
    towns = pd.Index(["New York", "Bath", "Ely"], name="town")
    present = pd.Series([True, False, True], towns)
    ship = model.add_variables(0, pd.Series([4, 5, 6], towns), name="ship", mask=present)
    model.add_constraints(ship >= pd.Series([1, 1, 2], towns), name="least", mask=present)
    assert solvent.as_program(model).milp.row_names == ["least[New York]", "least[Ely]"]
    model.add_objective(-ship.sel(town="New York") + ship.sel(town="Ely"))
    solved = client.solve(model).to_frame().iloc[0].to_dict()
    assert solved == {"ship[New York]": 4, "ship[Ely]": 2}
    model.add_objective((ship * ship).sum(), overwrite=True)
    assert "quadratic" in refusal(model)


def highspy(client, history):
    import highspy

    model = export.highspy("plan")
    names = [*(export.ROUND.format(*pair) for pair in export.PAIRS), "inflow", "open"]
    trains_as_its_file_does(client, model, history, names)
    model.changeObjectiveOffset(7)
    before_solving = solvent.as_program(model).milp
    model.silent()
    model.run()
    assert solvent.as_program(model.getLp()).milp == before_solving
    assert np.isclose(client.solve(model).objectives[0], model.getObjectiveValue())
    model.changeColIntegrality(4, highspy.HighsVarType.kSemiContinuous)
    assert "semi-continuous" in refusal(model)


def polars(client, history):
    import polars

    task = export.pulp("plan")
    frame = polars.read_csv(history, try_parse_dates=True)
    models = [client.train(task, data, **QUICK) for data in (history, frame, frame.lazy())]
    assert len({model.result.weights_sha256 for model in models}) == 1
    first = models[0].predict(history)[0].values
    for row in (frame[0], frame.row(0, named=True)):
        assert [decision.values for decision in models[0].predict(row)] == [first]
    costs = frame.select(polars.selectors.starts_with("make"))
    assert solvent.regret(client, task, costs[:, ::-1], costs).mean == 0


if __name__ == "__main__":
    globals()[sys.argv[1]](solvent.Client(), sys.argv[2])
