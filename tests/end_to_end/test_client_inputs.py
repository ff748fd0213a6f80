"""The Python client takes models and tables as people hold them, and shows what it finds."""

import json
import shutil
import sys

import numpy as np
import pandas as pd
import pulp
import pyarrow
import pyomo.environ as pyo
import pytest
from python_client import QUICK, frame_of, history, run, user_variables

from scripts.programs import ROOT, solvent_json

TUTORIAL = ROOT / "examples/tutorial"
TOWNS = ["New York", "Saint-Denis", "Köln"]


def pulp_plan():
    """Two of three towns and a van, at best 9 + 8 - 3 + 100 = 114."""
    problem = pulp.LpProblem("plan", pulp.LpMaximize)
    serve = problem.add_variable_dicts("serve", TOWNS, cat="Binary")
    van = problem.add_variable("van", 0, 5)
    problem += pulp.lpDot([9, 8, 2], serve.values()) - 1.5 * van + 100
    problem += pulp.lpSum(serve.values()) - van <= 0, "capacity"
    problem += van + 1 <= 3
    return problem, [serve[town] for town in TOWNS], van


def pyomo_plan():
    model = pyo.ConcreteModel()
    model.serve = pyo.Var(TOWNS, within=pyo.Binary)
    model.van = pyo.Var(["North Depot"], bounds=(0, 5))
    model.rate = pyo.Var(initialize=1.5)
    model.rate.fix()
    serve, van = [model.serve[town] for town in TOWNS], model.van["North Depot"]
    gain = 9 * serve[0] + 8 * serve[1] + 2 * serve[2] - model.rate * van + 100
    model.gain = pyo.Objective(expr=gain, sense=pyo.maximize)
    model.capacity = pyo.Constraint(expr=sum(serve) <= van)
    model.fleet = pyo.Constraint(expr=(1, van + 1, 3))
    model.forgotten = pyo.Constraint(expr=van <= 0)
    model.forgotten.deactivate()
    return model, serve, van


@pytest.mark.parametrize("make", [pulp_plan, pyomo_plan])
def test_names_the_sense_and_the_constant_survive(client, make, tmp_path):
    problem, serve, van = make()
    assert client.solve(problem).objectives == [114]

    rain = np.random.default_rng(0).uniform(-1, 1, 60)
    gains = [5 + 3 * rain, 5 - 3 * rain, 9 + 0 * rain]
    table = {"rain": np.tanh(rain)}
    table |= {v.name: gain for v, gain in zip(serve, gains, strict=True)}
    model = client.train(problem, table, progress=False, epochs=2)
    best = 100 - 3 + 9 + 5 + 3 * np.abs(rain[-6:]).mean()
    assert model.result.regrets.mean_optimum == pytest.approx(best)
    model.save(tmp_path)
    for one in (model, client.load(tmp_path)):
        (decision,) = one.predict({"rain": 0.5})
        assert {variable.name for variable in (*serve, van)} <= decision.values.keys()
        assert [decision.values[variable] for variable in (*serve, van)] == [1, 0, 1, 2]
        with pytest.raises(KeyError):
            decision.values["serve[Paris]"]


def test_a_fixed_variable_keeps_its_coefficient_apart_from_the_constant(solvent):
    model, serve, _ = pyomo_plan()
    model.gain.expr = 9 * serve[0] + 100
    serve[0].fix(1)
    milp = solvent.as_program(model).milp
    assert (milp.objective[0], milp.variable_lower[0], milp.objective_constant) == (9, 1, 100)
    assert serve[0].fixed


def test_what_is_no_linear_program_is_refused(solvent, client):
    def spoiled(name, component):
        model, serve, _ = pyomo_plan()
        model.add_component(name, component(model, serve))
        return model

    with_sets, serve, _ = pulp_plan()
    with_sets.sos1["one"] = dict.fromkeys(serve, 1)
    twins, _, _ = pulp_plan()
    twins += twins.add_variable("van") <= 1
    for model, words in [
        (spoiled("both", lambda _, x: pyo.Constraint(expr=x[0] * x[1] <= 0)), "quadratic row both"),
        (spoiled("one", lambda m, _: pyo.SOSConstraint(var=m.serve, sos=1)), "SOSConstraint one"),
        (spoiled("loss", lambda _, x: pyo.Objective(expr=x[0])), "2 active objectives"),
        (pyo.AbstractModel(), "create_instance"),
        (with_sets, "special ordered sets"),
        (twins, "2 variables named 'van'"),
    ]:
        with pytest.raises(solvent.BadInput, match=words):
            client.solve(model)
    with pytest.raises(TypeError, match="a task cannot be of type int"):
        client.train(3, {"a": [1]})
    with pytest.raises(TypeError, match="a table cannot be of type set"):
        client.train(pulp_plan()[0], {1, 2})


def test_arrow_tables_and_single_rows_work_as_frames_do(client, knapsack):
    frame = frame_of(*history())
    frame.insert(0, "shop", np.arange(len(frame)) % 3)
    frame.index = pd.date_range("2025-01-01", periods=len(frame), name="day")
    options = {"categorical_columns": ["shop"], **QUICK}
    model = client.train(knapsack(), frame, **options)
    table = pyarrow.Table.from_pandas(frame)
    from_arrow = client.train(knapsack(), table, **options)
    assert from_arrow.result.weights_sha256 == model.result.weights_sha256

    expected = model.predict(frame[5:6])[0].costs
    record = frame.reset_index().to_dict("records")[5]
    named_tuple = next(frame.reset_index()[5:].itertuples(index=False))
    for row in (frame.iloc[5], record, [record], named_tuple, table[5:6].to_batches()[0]):
        assert [decision.costs for decision in model.predict(row)] == [expected]


def test_a_loaded_model_has_its_result_whoever_saved_it(solvent, client, knapsack, tmp_path):
    frame_of(*history()).to_csv(tmp_path / "history.csv", index=False)
    (tmp_path / "plan.mps").write_text(knapsack().to_mps())
    files = [tmp_path / "plan.mps", tmp_path / "history.csv"]
    model = client.train(*files, epochs=2, gap=0.2, progress=False)
    model.save(tmp_path / "ours")
    flags = ["--model", files[0], "--data", files[1], "--epochs", 2, "--gap", 0.2]
    printed = solvent_json("train", *flags, "--out", tmp_path / "theirs")
    assert json.loads((tmp_path / "ours/result.json").read_text()).keys() >= printed.keys()

    assert client.load(tmp_path / "ours").result == model.result
    theirs = client.load(tmp_path / "theirs")
    for field in ("regrets", "baselines", "candidates", "comparisons"):
        assert getattr(theirs.result, field) == getattr(model.result, field)
    assert theirs.scores().loc["model", "mean_regret"] == printed["absolute_regret"]
    assert theirs.candidates()["chosen"].sum() == 1
    assert printed["verdict"]["verdict"] in repr(theirs)
    assert "&lt;!doctype html&gt;" in theirs._repr_html_()

    other = client.train(*files, **QUICK)
    (tmp_path / "theirs/model.pb").write_bytes(other.to_bytes())
    with pytest.raises(AttributeError, match=r"no result\.json"):
        client.load(tmp_path / "theirs").result  # noqa: B018


def test_warnings_are_python_warnings_and_decisions_carry_everything(solvent, client, tmp_path):
    days, quick = pd.read_csv(TUTORIAL / "history.csv")[:80], QUICK | {"epochs": 1}
    with pytest.warns(solvent.SolventWarning, match="named after rows") as caught:
        client.train(TUTORIAL / "plan.lp", days.assign(**{"mill[north]": days["wheat"]}), **quick)
    assert [warning.filename for warning in caught] == [__file__]

    model = client.train(TUTORIAL / "plan.lp", days, **quick)
    model.save(tmp_path)
    files = [TUTORIAL / "tomorrow.csv", TUTORIAL / "strike.lp"]
    feast = pd.read_csv(files[0]).assign(**{"rhs:demand[centre]": 900})
    with pytest.warns(solvent.SolventWarning, match="unlike the training tasks"):
        model.predict(feast)
    decisions = model.predict(*files)
    printed = solvent_json("predict", tmp_path, "--data", files[0], "--model", files[1])
    (expected,) = printed["decisions"]
    assert expected.keys() == vars(decisions[0]).keys()
    summary = decisions.summary().loc["2026-02-01"]
    assert summary["task_distance"] == expected["task_distance"]["distance"]
    assert summary["expected_objective"] == expected["expected_objective"]
    assert decisions.costs().iloc[0].to_dict() == expected["costs"]


def test_the_planners_notebook_runs(site, tmp_path):
    shutil.copytree(TUTORIAL, tmp_path, dirs_exist_ok=True)
    script = (
        "import nbclient, nbformat; notebook = nbformat.read('planner.ipynb', 4); "
        "print(nbformat.writes(nbclient.execute(notebook, timeout=600)))"
    )
    ran = run(sys.executable, "-c", script, cwd=tmp_path, env=user_variables(site, tmp_path))
    outputs = [output for cell in json.loads(ran)["cells"] for output in cell.get("outputs", [])]
    pages = "".join("".join(output.get("data", {}).get("text/html", "")) for output in outputs)
    assert pages.count("<progress") == 1
    assert '<progress value="1.000">' in pages
    assert "<iframe sandbox" in pages
    for of_the_backtest in ("<th>gain over your forecast</th>", "2026-01-31", "Cumulative gain"):
        assert of_the_backtest in pages
    lines = [line for output in outputs for line in output.get("text", [])]
    regrets = {
        who: float(next(line for line in lines if line.startswith(who)).split()[-1])
        for who in ("model", "your forecast", "mean price so far")
    }
    assert 2 * regrets.pop("model") < min(regrets.values())
    assert (tmp_path / "run/report.html").exists()
