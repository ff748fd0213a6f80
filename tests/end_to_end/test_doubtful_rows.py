"""Tables that would mislead a job: leaks, flipped rows, blank forecasts and infeasible samples."""

import json
import random

import pandas as pd
import pytest
from helpers import ended, submit
from readers import FAULTS, QUICK, has_note, refusal, refused, train, write

from scripts.programs import solvent as run
from scripts.programs import solvent_json

FLIPPED, CONSTANT, DAY = (
    FAULTS / "rows" / name for name in ("row-flipped", "row-constant", "infeasible-day")
)
SHORT = ["--uncertain", "rhs:demand", "--recourse", "short"]
BATTERY = ["--cost-map", DAY / "map.csv"]
LOW_START = "row 'start' (rhs:start is 1.4) and the lower bound 1.5 of 'soc_0'"
PICK = ["Maximize", " a + b", "Subject To", " one: a + b <= 1", "End"]


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


def test_a_multiple_of_the_demand_is_a_leak():
    folder = FAULTS / "tables" / "leak-scaled"
    job = [folder / "plan.lp", folder / "revenue.csv", *SHORT[:3], "sold"]
    assert "'revenue' is 10 times the column 'rhs:demand'." in refusal(*job)
    assert train(*job, "--id", "revenue")["absolute_regret"] > 0


@pytest.mark.parametrize(
    ("folder", "mend", "order"),
    [(FLIPPED, lambda demand: -demand, 105), (CONSTANT, lambda demand: demand - 30, 75)],
)
def test_a_mended_column_gives_the_right_order(tmp_path, folder, mend, order):
    history = pd.read_csv(folder / "history.csv")
    history["rhs:demand"] = mend(history["rhs:demand"])
    files = ["--model", folder / "plan.lp", "--data", saved(history, tmp_path / "t.csv")]
    assert not has_note(solvent_json("train", *files, *SHORT, "--out", tmp_path / "run"), "warning")
    decided = solvent_json("predict", tmp_path / "run", "--data", folder / "tomorrow.csv")
    # The demand's standard deviation is 10. The unmended columns would order 0 and 100.
    assert decided["decisions"][0]["values"]["order"] == pytest.approx(order, abs=10)


def test_a_flipped_row_is_refused_unless_trusted(tmp_path):
    job = [FLIPPED / "plan.lp", FLIPPED / "history.csv", *SHORT]
    message = refusal(*job)
    assert "replaces -100 in" in message and "Negate the column" in message and "--trust" in message
    assert not has_note(train(*job, "--trust", "rhs:demand", "--out", tmp_path / "run"), "warning")
    again = train(*job, "--start-from", tmp_path / "run", "--no-test")
    assert not has_note(again, "opposite sign")


def test_python_can_trust_a_column(solvent, client):
    files = FLIPPED / "plan.lp", FLIPPED / "history.csv"
    options = {"uncertain": "rhs:demand", "recourse": "short", "recipe": "linear", "epochs": 1}
    with pytest.raises(solvent.BadInput, match="trusted_columns"):
        client.train(*files, **options)
    model = client.train(*files, trusted_columns="rhs:*", **options)
    assert model.predict(FLIPPED / "tomorrow.csv")[0].status == "OPTIMAL"


def test_a_moved_constant_is_warned_of():
    result = train(CONSTANT / "plan.lp", CONSTANT / "history.csv", *SHORT)
    assert has_note(result, "warning: column 'rhs:demand' typically runs from 80 to")


@pytest.fixture(scope="module")
def battery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("battery") / "run"
    result = train(DAY / "plan.lp", DAY / "low.csv", *BATTERY, "--skip-incomplete", "--out", folder)
    return folder, result


def test_an_infeasible_day_names_its_conflict(battery):
    files = ["--model", DAY / "plan.lp", "--data", DAY / "low.csv", *BATTERY, *QUICK]
    for command in (["train", *files], ["backtest", *files], ["evaluate", battery[0], *files[2:4]]):
        message = refused(*command)
        assert "line 32" in message and LOW_START in message and "--skip-incomplete" in message


def test_a_skipped_day_is_as_if_the_table_lacked_it(battery, tmp_path):
    folder, result = battery
    assert has_note(result, "1 of 80 samples are infeasible, and left out: line 32")
    clean = saved(pd.read_csv(DAY / "low.csv").drop(index=30), tmp_path / "clean.csv")
    assert train(DAY / "plan.lp", clean, *BATTERY)["weights_sha256"] == result["weights_sha256"]
    skipping = ["--data", DAY / "low.csv", "--skip-incomplete"]
    for command in (
        ["backtest", "--model", DAY / "plan.lp", *BATTERY, *QUICK, "--folds", 2],
        ["evaluate", folder],
    ):
        expected = solvent_json(*command, "--data", clean)["mean_objective"]
        assert solvent_json(*command, *skipping)["mean_objective"] == expected


def test_predict_names_each_conflict_or_leaves_it_out(battery, tmp_path):
    decisions = solvent_json("predict", battery[0], "--data", DAY / "tomorrow.csv")["decisions"]
    assert [one["status"] for one in decisions] == ["OPTIMAL", "INFEASIBLE", "INFEASIBLE"]
    assert decisions[1]["notes"] == [f"no plan keeps to {LOW_START}"]
    assert "(rhs:start is 55) and the upper bound 10 of 'soc_0'" in decisions[2]["notes"][0]

    lines = ["date,sun,rhs:start", "2025-03-27,0.9,1", "2025-03-28,0.9,-4"]
    skipping = ["predict", battery[0], "--skip-incomplete", "--data"]
    assert "every sample is infeasible" in refused(*skipping, write(tmp_path / "t.csv", lines))
    kept = solvent_json(*skipping, DAY / "tomorrow.csv")
    assert [one["values"] for one in kept["decisions"]] == [decisions[0]["values"]]
    assert has_note(kept, "2 of 3 samples are infeasible")


def test_a_long_tables_sample_is_skipped_whole_and_others_keep_their_numbers(cluster):
    draws = random.Random(0)
    rows = [
        f"{day},{name},{draws.random():.3f},{draws.random():.3f},{-1 if day == 4 else 1}"
        for name in "ab"
        for day in range(20)
    ]
    table = "\n".join(["sample,variable,x,cost,rhs:one", *rows])
    job = {
        "models": {"files": [{"name": "pick.lp", "text": "\n".join(PICK)}]},
        "table": {"name": "t.csv", "text": table},
        "table_options": {"skip_incomplete": True},
        "recipe": "RECIPE_LINEAR",
        "training": {"epochs": 1},
        "infeasible_lines": [2, 3],
    }
    trainer = cluster.trainer([])
    done = ended(trainer, submit(trainer, {"cost_prediction": job}))
    assert done["state"] == "JOB_STATE_SUCCEEDED"
    assert done["spec"]["cost_prediction"]["infeasible_lines"] == [6]
    assert has_note(done, "1 of 20 samples are infeasible, and left out: 4")

    model = write(cluster.folder / "pick.lp", PICK)
    wide = write(cluster.folder / "t.csv", ["x,a,b,rhs:one", "1,2,3,1", "2,4,1,1", "3,1,1,1"])
    train(model, wide, "--out", cluster.folder / "run")
    new = write(cluster.folder / "new.csv", ["x,rhs:one", "1,-1", "2,1"])
    done = run("predict", cluster.folder / "run", "--data", new, "--skip-incomplete", "--csv")
    assert done.stdout.splitlines()[1].startswith("2,OPTIMAL")


def test_a_truth_that_leaves_no_plan_can_be_skipped(tmp_path):
    capped = (CONSTANT / "plan.lp").read_text().replace("short <= +inf", "short <= 200")
    history = pd.read_csv(CONSTANT / "history.csv")
    history.loc[7, "rhs:demand"] = 999
    job = [write(tmp_path / "plan.lp", [capped]), saved(history, tmp_path / "t.csv"), *SHORT]
    assert (
        "row 'demand' (rhs:demand is 999), the upper bound 500 of 'order' and the upper bound 200"
    ) in refusal(*job)
    assert has_note(train(*job, "--skip-incomplete"), "infeasible, and left out: line 9")


@pytest.mark.parametrize("cause", ["unbounded", "infeasible"])
def test_advice_tells_unbounded_from_infeasible(tmp_path, cause):
    """A straight line through a curve overshoots at one end: a price under 0, a need over 28."""
    draws = random.Random(0)
    xs = [draws.uniform(-3, 3) for _ in range(200)]
    if cause == "unbounded":
        rows = [f"{x},{3**x},{draws.uniform(1, 2)}" for x in xs]
        limit = []
    else:
        rows = [f"{x},{draws.uniform(1, 2)},{28 - 3**x}" for x in xs]
        limit = [" most: a + short <= 28"]
    model = ["Minimize", " a + 50 short", "Subject To", " demand: a + short >= 2", *limit, "End"]
    files = ["--model", write(tmp_path / "plan.lp", model)]
    files += ["--data", write(tmp_path / "t.csv", ["x,a,rhs:demand", *rows])]
    flags = ["--recipe", "linear", "--method", "mse", "--out", tmp_path / "run"]
    printed = run("train", *files, *SHORT, *flags).stdout
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    assert result["failed_decisions"] > 0
    assert result["infeasible_decisions"] == (cause == "infeasible") * result["failed_decisions"]
    assert f"left the task {cause}" in printed
    assert ("Bounds on the variables" in printed) == (cause == "unbounded")
    assert ("Slack variables" in printed) == (cause == "infeasible")


def forecasts(prefix, count):
    draws = random.Random(count)
    frame = pd.DataFrame([{name: draws.uniform(1, 9) for name in "xab"} for _ in range(count)])
    for name in "ab":
        frame[prefix + name] = [cost + draws.gauss(0, 0.5) for cost in frame[name]]
    return frame.round(3)


@pytest.mark.parametrize("prefix", ["forecast_", "forecast:"])
def test_one_blank_does_not_drop_the_forecast(tmp_path, prefix):
    history = forecasts(prefix, 150)
    history.loc[3, prefix + "a"] = None
    files = ["--model", write(tmp_path / "pick.lp", PICK)]
    files += ["--data", saved(history, tmp_path / "t.csv")]
    result = solvent_json("train", *files, "--method", "mse", "--out", tmp_path / "run")
    assert has_note(result, "your forecast has a blank in 1 of 150 samples")
    picks = history[135:].apply(lambda r: r.a if r[prefix + "a"] > r[prefix + "b"] else r.b, axis=1)
    assert result["baselines"]["forecast"]["mean_objective"] == pytest.approx(picks.mean())

    new = forecasts(prefix, 10)
    whole = solvent_json("predict", tmp_path / "run", "--data", saved(new, tmp_path / "new.csv"))
    new.loc[0, prefix + "b"] = None
    gappy = solvent_json("predict", tmp_path / "run", "--data", saved(new, tmp_path / "new.csv"))
    assert gappy["decisions"][1:] == whole["decisions"][1:]
    assert gappy["decisions"][0]["status"] == "OPTIMAL"
    scored = solvent_json("evaluate", tmp_path / "run", "--data", tmp_path / "new.csv")
    assert scored["baselines"]["forecast"] and has_note(scored, "a blank in 1 of 10 samples")


def test_a_forecast_that_is_largely_blank_is_set_aside_with_a_warning(tmp_path):
    history = forecasts("forecast_", 40)
    history.loc[:20, ["forecast_a", "forecast_b"]] = None
    result = train(write(tmp_path / "pick.lp", PICK), saved(history, tmp_path / "t.csv"))
    assert result["baselines"]["forecast"] is None
    assert has_note(result, "warning: your forecast has a blank in 21 of 40 samples")
