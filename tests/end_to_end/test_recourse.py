"""Uncertain task entries and recourse, as a user meets them."""

import csv
import io
import json
import os
import random
import re
import runpy
import subprocess
from statistics import mean
from types import SimpleNamespace

import pandas as pd
import pytest
from helpers import ended, submit

from scripts.programs import BUILD, ROOT, Cluster, solvent_json
from scripts.programs import solvent as run

ORDER = """Minimize
 cost: order + 10 short
Subject To
 demand: order + short >= 100
{more}End
"""
FLAGS = ["--uncertain", "rhs:demand", "--recourse", "short"]
QUICK = ["--recipe", "linear", "--method", "mse"]


def days(count, seed=0):
    """Demand is 100 + 50 level, with noise of 2 + 20 risk."""
    draws = random.Random(seed)
    rows = [{key: round(draws.random(), 3) for key in ("level", "risk")} for _ in range(count)]
    for row in rows:
        row["rhs:demand"] = round(draws.gauss(100 + 50 * row["level"], 2 + 20 * row["risk"]), 2)
    return rows


def table(rows):
    return pd.DataFrame(rows).to_csv(index=False)


def files(cluster, rows, more=""):
    model = cluster.write("order.lp", ORDER.format(more=more))
    return ["--model", model, "--data", cluster.write("history.csv", table(rows))]


def decide(cluster, folder, rows, *flags):
    known = cluster.write(
        "new.csv", table([{"level": r["level"], "risk": r["risk"]} for r in rows])
    )
    return run("predict", folder, "--data", known, *flags)


def orders(cluster, folder, rows):
    decisions = json.loads(decide(cluster, folder, rows, "--json").stdout)["decisions"]
    return [decision["values"]["order"] for decision in decisions]


def cost_of(order, row):
    return order + 10 * max(0, row["rhs:demand"] - order)


@pytest.fixture(scope="module")
def trained():
    with Cluster() as cluster:
        rows, folder = days(600), cluster.folder / "run"
        done = run("train", *files(cluster, rows), *FLAGS, "--out", folder)
        assert done.returncode == 0, done.stderr
        result = json.loads((folder / "result.json").read_text())
        yield SimpleNamespace(rows=rows, folder=folder, printed=done.stdout, result=result)


def test_the_result_is_what_the_orders_cost(trained, cluster):
    rows, result = trained.rows[540:], trained.result
    costs = map(cost_of, orders(cluster, trained.folder, rows), rows)
    assert result["mean_objective"] == pytest.approx(mean(costs))
    assert result["mean_optimum"] == pytest.approx(mean(row["rhs:demand"] for row in rows))


def test_the_job_tries_three_ways_and_says_which_it_chose(trained):
    candidates = {one["name"]: one for one in trained.result["candidates"]}
    assert "the average, with 32 scenarios, tuned by duals" in candidates
    assert any(one["chosen"] for name, one in candidates.items() if "32 scenarios" in name)
    assert (
        trained.result["absolute_regret"]
        < 0.7 * candidates["the average"]["regrets"]["absolute_regret"]
    )
    assert "32 scenarios" in trained.result["uncertainty"]
    for text in (trained.printed, (trained.folder / "report.html").read_text()):
        assert "point forecast" in text
        assert "32 scenarios of" in " ".join(text.split())


def test_the_margin_grows_with_the_risk(trained, cluster):
    calm, risky = orders(cluster, trained.folder, [{"level": 0.5, "risk": r} for r in (0.1, 0.9)])
    # The best orders are 1.28 standard deviations above the mean.
    assert calm == pytest.approx(125 + 1.28 * 4, abs=4)
    assert risky == pytest.approx(125 + 1.28 * 20, abs=8)


def test_predict_tells_commitments_from_what_is_only_expected(trained, cluster):
    rows = [{"level": 0.5, "risk": 0.9}]
    (decision,) = json.loads(decide(cluster, trained.folder, rows, "--json").stdout)["decisions"]
    values = decision["values"]
    assert decision["recourse"] == ["short"]
    assert values["short"] > 0
    assert decision["expected_objective"] == pytest.approx(values["order"] + 10 * values["short"])
    assert decision["costs"] == {"rhs:demand": pytest.approx(125, abs=5)}
    lines = csv.DictReader(io.StringIO(decide(cluster, trained.folder, rows, "--csv").stdout))
    stages = {line["variable"]: line["stage"] for line in lines}
    assert stages == {"order": "commitment", "short": "recourse", "rhs:demand": ""}
    text = decide(cluster, trained.folder, rows).stdout
    assert re.search(r"commit to:\s+order = .*\s+expect, but .*\s+short = ", text)


def test_an_explanation_values_the_margin_over_the_point_forecast(trained, cluster):
    done = decide(cluster, trained.folder, [{"level": 0.5, "risk": 0.9}], "--json", "--explain")
    explanation = json.loads(done.stdout)["decisions"][0]["explanation"]
    assert explanation["baseline"] == "the point forecast"
    (order,) = explanation["differences"]
    assert order["baseline_value"] == pytest.approx(125, abs=5)
    # With a deviation of 20, the mean's order costs 3.99 deviations, and the best one 1.75.
    assert explanation["expected_gain"] == pytest.approx(2.24 * 20, rel=0.35)


def test_evaluate_scores_new_days_after_recourse(trained, cluster):
    rows = days(40, seed=1)
    result = solvent_json("evaluate", trained.folder, "--data", cluster.write("d.csv", table(rows)))
    costs = map(cost_of, orders(cluster, trained.folder, rows), rows)
    assert result["mean_objective"] == pytest.approx(mean(costs))
    gains = {one["reference"]: one["absolute_gain"] for one in result["comparisons"]}
    assert gains["the point forecast"] > 0
    lacking = run("evaluate", trained.folder, "--data", cluster.folder / "new.csv")
    assert "lacks the true values of rhs:demand" in lacking.stderr


def test_scenarios_go_only_with_the_forecast_that_they_were_made_for(trained, cluster):
    rows = [
        row | {"forecast:rhs:demand": row["rhs:demand"] + i % 3} for i, row in enumerate(days(80))
    ]
    folder = cluster.folder / "run"
    solvent_json("train", *files(cluster, rows), *FLAGS, "--epochs", 1, "--out", folder)
    assert "such as forecast:rhs:demand" in decide(cluster, folder, rows[:1]).stderr


def test_rounding_is_no_gain(cluster):
    rows = [row | {"rhs:demand": 41.3} for row in days(100)]
    result = solvent_json("train", *files(cluster, rows), *FLAGS, "--epochs", 1)
    assert "made no clear difference" in result["decision_focus"]["verdict"]
    assert result["decision_focus"]["absolute_gain"] == 0


def test_remote_workers_give_the_same_model_over_rpc(trained, cluster):
    trainer = cluster.trainer([cluster.worker().address, cluster.worker().address])
    job = {
        "models": {
            "files": [{"name": "o.lp", "text": ORDER.format(more="")}],
            "recourse": ["short"],
        },
        "table": {"name": "history.csv", "text": table(trained.rows)},
        "table_options": {"uncertain_columns": ["rhs:demand"]},
    }
    result = ended(trainer, submit(trainer, {"cost_prediction": job}))["result"]
    assert result["weights_sha256"] == trained.result["weights_sha256"]


def test_gradients_by_duals_learn_a_margin_that_regression_lacks(cluster):
    flags = [*files(cluster, days(400)), *FLAGS, "--recipe", "linear"]
    solvent_json("train", *flags, "--out", cluster.folder / "tuned")
    solvent_json("train", *flags, "--method", "mse", "--out", cluster.folder / "plain")
    # A shortfall is rare and dear, so the job's own 40 test days say little.
    new = cluster.write("later.csv", table(days(2000, seed=1)))
    tuned, plain = (
        solvent_json("evaluate", cluster.folder / name, "--data", new)
        for name in ("tuned", "plain")
    )
    assert tuned["absolute_regret"] < 0.7 * plain["absolute_regret"]
    # What is expected follows the forecast, which the order exceeds.
    done = decide(cluster, cluster.folder / "tuned", [{"level": 0.5, "risk": 0.9}], "--json")
    (decision,) = json.loads(done.stdout)["decisions"]
    assert decision["values"]["short"] == 0
    assert decision["expected_objective"] == pytest.approx(decision["values"]["order"])


def test_the_python_client(solvent, client, cluster):
    frame = pd.DataFrame(days(60))
    model = client.train(
        cluster.write("order.lp", ORDER.format(more="")),
        frame,
        uncertain="rhs:demand",
        recourse=["short"],
        epochs=2,
    )
    (decision,) = model.predict(frame[["level", "risk"]][:1])
    assert decision.recourse == ("short",)
    assert decision.commitments == {"order": decision.values["order"]}
    with pytest.raises(solvent.BadInput, match="matches no variable"):
        client.train(cluster.folder / "order.lp", frame, uncertain="rhs:*", recourse="shrot")


def test_a_backtest_scores_after_recourse(cluster):
    rows = days(120)
    result = solvent_json("backtest", *files(cluster, rows), *FLAGS, "--folds", 2, "--epochs", 2)
    assert result["mean_optimum"] == pytest.approx(mean(row["rhs:demand"] for row in rows[60:]))
    assert result["absolute_regret"] > 0


@pytest.mark.parametrize(
    ("flags", "more", "words"),
    [
        ([], "", "known only afterwards, give them to --uncertain"),
        (["--uncertain", "rhs:demnd*"], "", "matches no task column; the nearest are rhs:demand"),
        (["--uncertain", "rhs:*", "--recourse", "shrt*"], "", "the nearest are short"),
        (["--uncertain", "rhs:*", "--recourse", "*"], "", "nothing to decide in advance"),
        ([*FLAGS, "--loss", "spo-plus"], "", "choose perturbed-optimizer or mse"),
        (FLAGS[:2], "", r"line \d+: .* breaks row 'demand', and no recourse .* add a slack"),
        (FLAGS, " cap: order + short <= 120\n", r"line \d+: even in hindsight.* row 'demand'"),
    ],
)
def test_refusals(cluster, flags, more, words):
    done = run("train", *files(cluster, days(60), more), *flags)
    assert done.returncode != 0
    assert re.search(words, done.stderr), done.stderr


def test_predictions_with_no_plan_end_nothing(cluster):
    rows = [row | {"rhs:demand": min(row["rhs:demand"], 130)} for row in days(200)]
    flags = [*files(cluster, rows, " cap: order + short <= 130\n"), *FLAGS]
    folder = cluster.folder / "run"
    assert (
        solvent_json("train", *flags, "--recipe", "linear", "--epochs", 20)["absolute_regret"] > 0
    )
    solvent_json("train", *flags, *QUICK, "--out", folder)
    done = decide(
        cluster, folder, [{"level": 2, "risk": 0.5}, {"level": -3, "risk": 0.5}], "--json"
    )
    beyond, negative = json.loads(done.stdout)["decisions"]
    assert (beyond["status"], negative["status"]) == ("INFEASIBLE", "OPTIMAL")
    assert "no plan keeps to row 'demand'" in beyond["notes"][-1]


def test_the_manuals_example(tmp_path):
    manual = (ROOT / "docs/guides/uncertain-demand.md").read_text().split("## From PuLP")[1]
    commands = re.search(r"```sh\n(.*?)```", manual, re.S)[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    variables = {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    script = commands.replace("cp -r", "cp -rL").replace("make_tables.py", "make_tables.py 120")
    done = subprocess.run(
        ["bash", "-euc", script], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    (folder,) = tmp_path.glob("tmp.*/bakery")
    plan = runpy.run_path(folder / "plan.py")["model"]()
    plan.constraints["oven"].changeRHS(pd.read_csv(folder / "tomorrow.csv")["rhs:oven"][0])
    lines = pd.read_csv(folder / "bake.csv").query("stage == 'commitment'")
    trays = dict(zip(lines["variable"], lines["value"], strict=True))
    assert len(trays) == 5
    assert all(count > 0 and count.is_integer() for count in trays.values())
    for variable in plan.variables():
        variable.varValue = trays.get(variable.name, 0)
    assert plan.valid(1e-6)
