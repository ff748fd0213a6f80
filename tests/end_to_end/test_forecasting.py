"""Lags, the user's own forecast, and explanations, as a user meets them."""

import json
import random
from types import SimpleNamespace

import pandas as pd
import pytest

from scripts.programs import Cluster, solvent_json
from scripts.programs import solvent as run

PICK = "min\n a + b\nst\n need: a + b >= 1\n most_a: a <= 1\n most_b: b <= 1\nend\n"
LINEAR = ["--recipe", "linear", "--method", "mse", "--epochs", 300]


def days(count):
    """The cost of a is that of b two days before, and that of b is noise."""
    draws = random.Random(0)
    b = [round(draws.uniform(1, 9), 2) for _ in range(count + 2)]
    dates = pd.date_range("2025-01-01", periods=count).strftime("%Y-%m-%d")
    return pd.DataFrame({"date": dates, "a": b[:-2], "b": b[2:]})


def saved(cluster, name, frame):
    return cluster.write(name, frame.to_csv(index=False))


def files(cluster, frame):
    return ["--model", cluster.write("pick.lp", PICK), "--data", saved(cluster, "all.csv", frame)]


@pytest.fixture(scope="module")
def lagged():
    with Cluster() as cluster:
        frame, folder = days(203), cluster.folder / "run"
        flags = ["--lags", "2,3", "--cost-delay", 2, *LINEAR, "--out", folder]
        result = solvent_json("train", *files(cluster, frame[:200]), *flags)
        yield SimpleNamespace(frame=frame, folder=folder, result=result)


def predict(cluster, lagged, data, history=None):
    flags = ["--data", saved(cluster, "new.csv", data), "--json"]
    if history is not None:
        flags += ["--history", saved(cluster, "recent.csv", history)]
    return run("predict", lagged.folder, *flags)


def costs_of_a(done):
    assert done.returncode == 0, done.stderr
    return {one["ids"]["date"]: one["costs"]["a"] for one in json.loads(done.stdout)["decisions"]}


def test_a_lag_is_the_cost_of_that_many_samples_before(cluster, lagged):
    frame = lagged.frame
    assert any("3 samples serve only as history" in note for note in lagged.result["notes"])
    expected = {frame.date[i]: pytest.approx(frame.a[i], abs=0.1) for i in (200, 201)}
    new = frame[200:202][["date"]]
    assert costs_of_a(predict(cluster, lagged, new, frame[197:200])) == expected
    # In any order, with later days in the history, or all in one table.
    assert costs_of_a(predict(cluster, lagged, new[::-1], frame[::-1])) == expected
    assert costs_of_a(predict(cluster, lagged, pd.concat([frame[197:200], new]))) == expected


def test_a_day_whose_costs_are_not_yet_known_may_be_empty(cluster, lagged):
    frame = lagged.frame
    history = pd.concat([frame[197:199], frame[199:200][["date"]]])
    assert len(costs_of_a(predict(cluster, lagged, frame[200:201][["date"]], history))) == 1


@pytest.mark.parametrize(
    ("history", "new", "words"),
    [
        (None, slice(200, 201), "values of the 3 samples before it, and has 0. Give the recent"),
        (slice(198, 200), slice(200, 201), "3 samples before it, and has 2"),
        (
            slice(100, 180),
            slice(200, 201),
            "between recent.csv line 81 (2025-06-29) and line 2 (2025-07-20)",
        ),
        (
            slice(100, 200),
            slice(200, 203),
            "line 4 (date 2025-07-22): the model needs the true values of line 2 (2025-07-20)",
        ),
    ],
)
def test_too_little_history_is_refused(cluster, lagged, history, new, words):
    frame = lagged.frame
    done = predict(cluster, lagged, frame[new][["date"]], history and frame[history])
    # Where some days can be decided, only the others are refused.
    assert done.returncode == (2 if len(frame[new]) == 1 else 3)
    assert words in done.stderr.replace(f"{cluster.folder}/", "")


def test_a_history_that_lacks_a_column_is_refused(cluster, lagged):
    frame = lagged.frame
    done = predict(cluster, lagged, frame[200:201][["date"]], frame[:200][["date", "a"]])
    assert "the model needs 'b' of " in done.stderr


def test_predict_says_which_sample_it_takes_to_come_before(cluster, lagged):
    frame, new = lagged.frame[:200], lagged.frame[200:201][["date"]]
    said = predict(cluster, lagged, new, frame).stderr
    assert "line 2 (2025-07-20) is taken to follow" in said
    assert "line 201 (2025-07-19)" in said
    assert "warning" not in said
    assert (
        "warning: without the column 'date'"
        in predict(cluster, lagged, new, frame[["a", "b"]]).stderr
    )


def test_a_job_is_not_tested_on_what_its_earlier_model_learned(cluster):
    frame, live = days(110), cluster.folder / "live"
    flags = ["--recipe", "linear", "--epochs", 1]
    solvent_json("train", *files(cluster, frame[:100]), *flags, "--no-test", "--out", live)
    same = run("train", *files(cluster, frame[:100]), *flags, "--start-from", live)
    assert "was trained on all 10 test samples" in same.stderr
    longer = solvent_json("train", *files(cluster, frame[:104]), *flags, "--start-from", live)
    assert longer["mean_optimum"] == pytest.approx(frame[100:104][["a", "b"]].min(axis=1).mean())


def test_evaluate_takes_its_history_from_the_table_or_beside_it(cluster, lagged):
    frame = lagged.frame
    whole = solvent_json(
        "evaluate", lagged.folder, "--data", saved(cluster, "a.csv", frame[177:200])
    )
    flags = [lagged.folder, "--data", saved(cluster, "b.csv", frame[180:200]), "--history"]
    apart = solvent_json("evaluate", *flags, saved(cluster, "h.csv", frame[177:180]))
    assert whole["samples"] == apart["samples"] == 20
    assert whole["mean_objective"] == apart["mean_objective"]
    assert any("recent means take 28 periods" in note for note in whole["notes"])
    full = solvent_json("evaluate", *flags, saved(cluster, "h.csv", frame))
    assert full["mean_objective"] == lagged.result["mean_objective"]


def test_a_long_tables_lag_is_its_own_variables_cost(cluster, client):
    # Each cost turns round every day.
    rows = [
        {"sample": day, "variable": name, "cost": 5 + size * (-1) ** day}
        for day in range(61)
        for name, size in (("a", 1 + day // 20), ("b", -2))
    ]
    frame = pd.DataFrame(rows)
    task = cluster.write("pick.lp", PICK)
    model = client.train(task, frame[:120], lags=1, recipe="linear", method="mse", epochs=400)
    (decision,) = model.predict(frame[120:].drop(columns="cost"), history=frame[118:120])
    assert decision.costs == pytest.approx({"a": 8, "b": 3}, abs=0.3)


@pytest.mark.parametrize(
    ("flags", "change", "words"),
    [
        (["--lags", "1,7", "--cost-delay", 2], None, "--lags has 1, but with a --cost-delay of 2"),
        (["--lags", 0], None, "each of --lags is 0"),
        (["--lags", 50], None, "give shorter --lags"),
        (["--lags", 1], {"2025-01-05": "2025-01-04"}, "line 6 (2025-01-04) have the same time"),
    ],
)
def test_lags_that_cannot_be_had_are_refused(cluster, flags, change, words):
    done = run("train", *files(cluster, days(30).replace(change or {})), *flags)
    assert done.returncode == 2
    assert words in done.stderr


@pytest.fixture(scope="module")
def corrected():
    """The user's forecast knows what no feature does, but is too high by 3 for a."""
    frame = days(160).assign(x=[i % 5 for i in range(160)])
    frame["forecast:a"], frame["forecast:b"] = frame.a + 3, frame.b
    with Cluster() as cluster:
        folder = cluster.folder / "run"
        result = solvent_json("train", *files(cluster, frame), "--epochs", 2, "--out", folder)
        yield SimpleNamespace(folder=folder, result=result)


TOMORROW = {"date": ["2025-06-10"], "x": [1], "forecast:a": [6.0], "forecast:b": [5.0]}


def test_the_users_forecast_is_corrected_and_needed(cluster, corrected):
    result = corrected.result
    assert result["absolute_regret"] < 0.2 * result["baselines"]["forecast"]["absolute_regret"]
    assert result["feature_importances"][0]["feature"] == "your forecast"
    assert "What the decisions depend on" in (corrected.folder / "report.html").read_text()
    new = pd.DataFrame(TOMORROW)
    done = run("predict", corrected.folder, "--data", saved(cluster, "n.csv", new[["date", "x"]]))
    assert done.returncode == 0
    assert "warning: the model builds on your forecast" in done.stderr


def test_an_explanation_compares_the_decision_with_the_baselines(cluster, client, corrected):
    flags = ["--data", saved(cluster, "new.csv", pd.DataFrame(TOMORROW)), "--explain"]
    (decision,) = solvent_json("predict", corrected.folder, *flags)["decisions"]
    explanation = decision["explanation"]
    assert explanation["binding_constraints"] == ["need", "most_a"]
    assert explanation["baseline"] == "your forecast"
    assert explanation["differences"] == [
        {"variable": "a", "value": 1, "baseline_value": 0},
        {"variable": "b", "value": 0, "baseline_value": 1},
    ]
    # It takes a at about 3, where the forecast would have taken b at 5.
    assert explanation["expected_gain"] == pytest.approx(2, abs=0.6)
    printed = run("predict", corrected.folder, *flags).stdout
    assert "binding: need, most_a\n  against your forecast, an expected gain of " in printed
    assert "a is 1 in place of 0" in printed
    # Pyomo dresses its rows' names as it exports them.
    pyomo = cluster.write("pyomo.lp", PICK.replace("need:", "c_l_need_:"))
    assert "binding: need," in run("predict", corrected.folder, *flags, "--model", pyomo).stdout
    assert "no place for --explain" in run("predict", corrected.folder, *flags, "--csv").stderr

    model = client.load(corrected.folder)
    (same,) = model.predict(TOMORROW, explain=True)
    assert same.explanation.differences == {"a": (1, 0), "b": (0, 1)}
    assert same.explanation.expected_gain == explanation["expected_gain"]
    assert model.importances().index[0] == "your forecast"
    assert {"ridge", "boosted trees", "historical mean"} <= set(model.scores().index)
