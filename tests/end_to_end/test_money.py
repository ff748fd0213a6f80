"""Models are chosen and judged in the objective's units, on samples that they have not seen."""

import csv
import json
import random
import shutil
from statistics import mean
from types import SimpleNamespace

import pytest
import trading
from helpers import ended, rpc

from scripts.programs import ROOT, Cluster, solvent, solvent_json

RELEASED = ROOT / "tests/fixtures/state-1-auto"


@pytest.fixture(scope="module")
def trained():
    with Cluster() as cluster:
        folder, rows = cluster.folder / "run", trading.days(200)
        flags = [*trading.job_flags(cluster, rows), "--method", "spo", "--out", folder]
        printed = solvent("train", *flags).stdout
        result = json.loads((folder / "result.json").read_text())
        yield SimpleNamespace(folder=folder, rows=rows, printed=printed, result=result)


def decide(folder, data):
    return solvent_json("predict", folder, "--data", data)["decisions"]


def test_the_result_is_what_the_decisions_earn(trained, cluster):
    rows, result = trained.rows[180:], trained.result
    decisions = decide(trained.folder, cluster.write("test.csv", trading.table(rows)))
    earned = [trading.earned(r, d["values"]) for r, d in zip(rows, decisions, strict=True)]
    optima = [trading.best(row) for row in rows]
    assert result["zero_optima"] >= optima.count(0) > 0
    assert result["mean_objective"] == pytest.approx(mean(earned))
    assert result["mean_optimum"] == pytest.approx(mean(optima))
    assert result["total_regret"] == pytest.approx(1 - sum(earned) / sum(optima))
    ratios = [1 - got / most for got, most in zip(earned, optima, strict=True) if most > 0]
    assert result["generalization_regret"] == pytest.approx(mean(ratios))
    gain = result["mean_objective"] - result["baselines"]["least_squares"]["mean_objective"]
    assert result["comparisons"][0]["absolute_gain"] == pytest.approx(gain, abs=1e-9)


def test_people_see_ratios_only_where_optima_keep_clear_of_zero(trained, cluster):
    assert f"best in hindsight {trained.result['mean_optimum']:.6g}" in " ".join(
        trained.printed.split()
    )
    assert "relative regret" not in trained.printed + (trained.folder / "report.html").read_text()
    rows = [row | {"rhs:stock": 2} for row in trading.days(50)]
    flags = trading.job_flags(cluster, rows, trading.program(stock=2))
    assert "relative regret" in solvent("train", *flags, "--epochs", 1).stdout


def test_the_model_is_chosen_by_absolute_regret_whatever_the_constant(trained, cluster):
    flags = trading.job_flags(cluster, trained.rows, trading.program("- 2 sold + 1000"))
    shifted = solvent_json("train", *flags, "--method", "spo")
    assert shifted["mean_objective"] == pytest.approx(trained.result["mean_objective"] + 1000)
    assert shifted["weights_sha256"] == trained.result["weights_sha256"]
    tuned = [one for one in shifted["candidates"] if one["decision_focused"]]
    assert min(tuned, key=lambda one: one["validation_absolute_regret"])["chosen"]


def test_an_unbounded_prediction_is_a_failed_decision(cluster):
    """Buying has no limit, so a negative price is unbounded. Only a log link never gives one."""
    draws = random.Random(0)
    rows = [{"x": (x := draws.uniform(-3, 3)), "a": 3**x, "b": 1} for _ in range(200)]
    flags = ["--model", cluster.write("buy.lp", "Minimize\na + b\nSubject To\na + b >= 1\nEnd\n")]
    flags += ["--data", cluster.write("history.csv", trading.table(rows)), "--epochs", 5]
    result = solvent_json("train", *flags)
    candidates = {one["name"]: one for one in result["candidates"]}
    assert candidates["ridge"]["validation_failed_decisions"] > 0
    (chosen,) = (one for one in candidates.values() if one["chosen"])
    assert chosen["validation_failed_decisions"] == result["failed_decisions"] == 0
    failures = result["baselines"]["least_squares"]["failed_decisions"]
    verdict = "The model is better than least squares, since 0 of its decisions failed, against "
    assert failures > 0
    assert result["comparisons"][0]["verdict"].startswith(f"{verdict}{failures}.")

    linear = ["--recipe", "linear", "--method", "mse", "--epochs", 200]
    folder = cluster.folder / "run"
    result = solvent_json("train", *flags[:-2], *linear, "--out", folder)
    decisions = decide(folder, cluster.write("test.csv", trading.table(rows[180:])))
    assert result["failed_decisions"] == [d["status"] for d in decisions].count("UNBOUNDED") > 0


def test_evaluate_scores_apart_what_the_model_was_trained_on(trained, cluster):
    # Newest first, and with the digits that a spreadsheet keeps.
    rows = [row | {"load": f"{row['load']:.15g}"} for row in reversed(trained.rows)]
    flags = ["evaluate", trained.folder, "--data", cluster.write("all.csv", trading.table(rows))]
    scored = solvent_json(*flags)
    assert (scored["samples"], scored["trained_on"]["samples"]) == (20, 180)
    assert scored["mean_objective"] == pytest.approx(trained.result["mean_objective"])
    optimum = mean(map(trading.best, trained.rows[:180]))
    assert scored["trained_on"]["mean_optimum"] == pytest.approx(optimum)
    assert "20 samples that are new to the model, and 180 that" in solvent(*flags).stdout

    cluster.write("all.csv", trading.table(rows[20:]))
    scored = solvent_json(*flags)
    assert (scored["samples"], scored["mean_objective"]) == (0, None)
    assert "no new sample is left" in scored["notes"][-1]


def test_the_expected_objective_is_what_decisions_earn(cluster):
    # So large a rate takes the outputs far from the prices.
    job = cluster.write("job.txtpb", "cost_prediction { training { learning_rate: 0.3 } }")
    folder = cluster.folder / "run"
    flags = [*trading.job_flags(cluster, trading.days(1000)), "--recipe", "linear", "--epochs", 10]
    solvent_json("train", job, *flags, "--out", folder)
    rows = trading.days(2000, seed=1)
    data = cluster.write("new.csv", trading.table(rows))
    decisions = decide(folder, data)
    earned = mean(trading.earned(r, d["values"]) for r, d in zip(rows, decisions, strict=True))
    assert mean(d["expected_objective"] for d in decisions) == pytest.approx(earned, rel=0.05)
    assert mean(d["objective"] for d in decisions) != pytest.approx(earned, rel=0.1)
    expected = decisions[0]["expected_objective"]
    assert f"expected objective {expected:.6g}" in solvent("predict", folder, "--data", data).stdout
    lines = solvent("predict", folder, "--data", data, "--csv").stdout.splitlines()
    assert float(next(csv.DictReader(lines))["expected_objective"]) == pytest.approx(expected)


def test_a_released_model_predicts_as_it_did(cluster):
    """That release replaced a fee without asking, and wanted no task column."""
    released = json.loads((RELEASED / "decisions.json").read_text())["decisions"]
    (model,) = RELEASED.glob("state/jobs/*/model.pb")
    rows = [row | {"load": 1000 * row["load"]} for row in trading.days(1)] + trading.days(5)
    flags = ["--data", cluster.write("new.csv", trading.table(trading.without(rows, "rhs:stock")))]
    for task in ([], ["--model", cluster.write("fee.lp", trading.program(trading.FEE_ON_SALES))]):
        decisions = solvent_json("predict", model, *flags, *task)["decisions"]
        for old, new in zip(released, decisions, strict=True):
            assert new["costs"] == pytest.approx(old["costs"], rel=1e-4)
            assert new["objective"] == pytest.approx(old["objective"], rel=1e-4)
            assert new["expected_objective"] is None


def test_released_jobs_are_shown_and_go_on(cluster):
    shutil.copytree(RELEASED / "state", cluster.state)
    trainer = cluster.trainer([])
    jobs = {job["spec"]["name"]: job for job in rpc(trainer, "ListJobs")["jobs"]}
    shown = solvent("jobs", "show", jobs["finished"]["id"], "--trainer", trainer.address).stdout
    assert f"{jobs['finished']['result']['regrets']['absolute_regret']:.4g}" in shown

    # Its checkpoint is that of a recipe which is gone.
    stopped = jobs["stopped"]
    rpc(trainer, "ResumeJob", job_id=stopped["id"])
    resumed = ended(trainer, stopped["id"])
    assert (resumed["state"], resumed["notes"][:-1]) == ("JOB_STATE_SUCCEEDED", stopped["notes"])
    assert "it starts again" in resumed["notes"][-1]
    assert resumed["result"]["regrets"]["absolute_regret"] > 0


@pytest.mark.release
def test_the_battery(outside_data, cluster):
    battery = outside_data / "real/battery"
    if not battery.exists():
        pytest.skip("SOLVENT_DATA_DIR has no real/battery")
    flags = ["--cost-map", battery / "map.csv", "--data", battery / "history.csv"]
    folder = cluster.folder / "run"
    printed = solvent("train", "--model", battery / "battery.lp", *flags, "--out", folder).stdout
    result = json.loads((folder / "result.json").read_text())

    with (battery / "history.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == "test"]
    prices = [f"price_{hour:02}" for hour in range(24)]
    data = cluster.write("test.csv", trading.table(trading.without(rows, *prices)))
    earnings = []
    for row, decision in zip(rows, decide(folder, data), strict=True):
        values = decision["values"]
        sold = {p: values[f"discharge_{p[-2:]}"] - values[f"charge_{p[-2:]}"] for p in prices}
        earnings.append(sum(float(row[p]) * sold[p] for p in prices) - 10 * values["throughput"])
    assert result["mean_objective"] == pytest.approx(mean(earnings), rel=1e-9)
    assert f" {mean(earnings):.6g} " in printed
    assert result["generalization_regret"] < 100

    text = (battery / "battery.lp").read_text().replace("10 throughput", "10 throughput + 1000")
    shifted = solvent_json("train", "--model", cluster.write("shifted.lp", text), *flags)
    assert shifted["mean_objective"] == pytest.approx(result["mean_objective"] + 1000)
    assert shifted["weights_sha256"] == result["weights_sha256"]
    for ours, theirs in zip(shifted["comparisons"], result["comparisons"], strict=True):
        assert ours["verdict"] == theirs["verdict"]
    assert shifted["decision_focus"]["verdict"] == result["decision_focus"]["verdict"]
