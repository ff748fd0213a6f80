"""Backtests, and models that are trained on everything."""

import datetime
import json
import struct

import pytest
import trading
from helpers import ended, job_of, rpc, submit, until

from scripts.programs import solvent, solvent_json

QUICK = ("--recipe", "linear", "--epochs", 3)
REGRETS = ("absolute_regret", "mean_objective", "mean_optimum", "total_regret")


def dated_days(count, seed=0):
    rows = trading.without(trading.days(count, seed), "sample")
    first = datetime.date(2025, 1, 1)
    return [{"date": first + datetime.timedelta(day), **row} for day, row in enumerate(rows)]


def backtest(cluster, rows, *flags):
    return solvent_json("backtest", *trading.job_flags(cluster, rows), *flags)


def outcome(fold):
    return {key: fold[key] for key in ("weights_sha256", "baselines", "comparisons", *REGRETS)}


def test_each_period_is_a_job_on_the_days_before_it(cluster):
    rows = dated_days(120)
    # Neither the order of the rows nor a split of their own plays a part.
    result = backtest(
        cluster, [row | {"split": "test"} for row in rows[::-1]], "--folds", 3, *QUICK
    )
    folds = result["folds"]
    assert [(f["first_sample"], f["last_sample"], f["training_samples"]) for f in folds] == [
        ("2025-03-02", "2025-03-21", 60),
        ("2025-03-22", "2025-04-10", 80),
        ("2025-04-11", "2025-04-30", 100),
    ]
    split = [row | {"split": "train" if i < 80 else "test"} for i, row in enumerate(rows[:100])]
    alone = solvent_json("train", *trading.job_flags(cluster, split), *QUICK)
    assert outcome(folds[1]) == outcome(alone)
    assert result["weights_sha256"] == folds[-1]["weights_sha256"]


def test_the_result_pools_the_periods(cluster):
    rows = dated_days(122)
    result = backtest(cluster, rows, "--folds", 4, *QUICK)
    folds = result["folds"]
    assert [fold["test_samples"] for fold in folds] == [16, 15, 15, 15]

    def pooled(figure):
        return pytest.approx(sum(figure(fold) * fold["test_samples"] for fold in folds) / 61)

    best = [trading.best(row) for row in rows[61:]]
    assert result["mean_optimum"] == pytest.approx(sum(best) / 61)
    assert result["absolute_regret"] == pooled(lambda fold: fold["absolute_regret"])
    assert result["total_regret"] == pytest.approx(61 * result["absolute_regret"] / sum(best))
    baselines = {name: one for name, one in result["baselines"].items() if one}
    assert baselines.keys() == {name for name, one in folds[0]["baselines"].items() if one}
    for name, one in baselines.items():
        regret = pooled(lambda fold, name=name: fold["baselines"][name]["absolute_regret"])
        assert one["absolute_regret"] == regret
    least = min(one["absolute_regret"] for one in baselines.values())
    assert result["verdict"]["absolute_gain"] == pytest.approx(least - result["absolute_regret"])


@pytest.mark.parametrize("flags", [QUICK, ("--epochs", 3)], ids=["linear", "auto"])
def test_changing_later_days_changes_no_earlier_period(cluster, flags):
    rows = [row | {"sky": "rain" if row["wind"] > 0.5 else "sun"} for row in dated_days(160)]
    other = [
        row | {"load": 10 * row["load"], "wind": "", "early": -row["early"], "sky": "snow"}
        for row in dated_days(160, seed=1)
    ]
    before = backtest(cluster, rows, *flags)["folds"]
    after = backtest(cluster, rows[:120] + other[120:], *flags)["folds"]
    assert list(map(outcome, after[:2])) == list(map(outcome, before[:2]))
    # The third period's own days changed, and the fourth's model learned from them.
    assert after[2]["weights_sha256"] == before[2]["weights_sha256"]
    assert after[2]["mean_optimum"] != before[2]["mean_optimum"]
    assert after[3]["weights_sha256"] != before[3]["weights_sha256"]


def test_a_stopped_backtest_goes_on_without_its_finished_periods(cluster):
    job = {
        "models": {
            "files": [{"name": "trade.lp", "text": trading.program()}],
            "cost_map": {"name": "map.csv", "text": trading.COST_MAP},
        },
        "table": {"name": "history.csv", "text": trading.table(dated_days(200))},
        "recipe": "RECIPE_LINEAR",
        "training": {"epochs": 60},
        "backtest": {"folds": 8},
    }
    trainer = cluster.trainer([cluster.worker().address])
    job_id = submit(trainer, {"cost_prediction": job})
    folder = cluster.state / "jobs" / job_id
    until((folder / "folds/7/fold").exists, pause=0.005)
    trainer.kill()
    assert not (folder / "folds/0/fold").exists()
    finished = (folder / "folds/7/fold").read_bytes()

    trainer = cluster.trainer([cluster.worker(threads=3).address])
    resumed = ended(trainer, job_id)["result"]
    # The period's record holds its timing, which no second run would repeat.
    seconds = resumed["folds"][7]["result"]["timing"]["total_seconds"]
    assert struct.pack("<d", seconds) in finished
    assert sorted(path.name for path in folder.iterdir()) == [
        "model.pb",
        "report.html",
        "tested.csv",
    ]

    again = submit(trainer, {"cost_prediction": job})
    until(lambda: job_of(trainer, again).get("progress", {}).get("steps_done"), pause=0)
    rpc(trainer, "CancelJob", job_id=again)
    whole = solvent_json("jobs", "resume", again, "--trainer", trainer.address)
    first = solvent_json("jobs", "show", job_id, "--trainer", trainer.address)
    assert list(map(outcome, [first, *first["folds"]])) == list(
        map(outcome, [whole, *whole["folds"]])
    )


def test_what_a_backtest_prints_and_writes(cluster):
    flags = trading.job_flags(cluster, dated_days(400))
    out = cluster.folder / "out"
    done = solvent("backtest", *flags, "--folds", 2, "--period", 90, "--out", out, *QUICK)
    assert "2025-08-09 to 2025-11-06" in done.stdout
    assert "train with --no-test" in done.stdout
    page = (out / "report.html").read_text()
    for text in ("Cumulative gain", "over least squares", ">Oct 2025<", "2025-11-07 to 2026-02-04"):
        assert text in page
    scored = solvent_json("evaluate", out, *flags[-2:])
    last = json.loads((out / "result.json").read_text())["folds"][-1]
    assert scored["samples"] == 90
    assert scored["absolute_regret"] == pytest.approx(last["absolute_regret"])

    plans = [solvent_json(name, *flags, "--dry-run", *QUICK) for name in ("train", "backtest")]
    assert 2.5 < plans[1]["estimate"]["solves"] / plans[0]["estimate"]["solves"] < 4

    started = solvent("backtest", *flags, "--start-from", out)
    assert "which the backtest would test on" in started.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--folds", 0), "--folds is 0"),
        (("--folds", 101), "--folds is 101"),
        (("--folds", 21), "the 40 samples are too few"),
        (("--period", 0), "--period is 0"),
        (("--period", 10), "4 periods of 10 samples leave none of the 40"),
        (("--time-gap", 18), "leaves none of the 18 training samples"),
    ],
)
def test_periods_that_do_not_fit_are_refused(cluster, flags, cause):
    done = solvent("backtest", *trading.job_flags(cluster, dated_days(40)), *flags)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_a_backtest_needs_a_history():
    assert "need a history: give --data" in solvent("backtest", "examples/knapsack.txtpb").stderr
    assert "no history to backtest on" in solvent("backtest", "examples/clique.txtpb").stderr


@pytest.mark.parametrize(
    ("flags", "shape"),
    [(QUICK, "100 training, 0 validation"), (("--epochs", 2), "90 training, 10 validation")],
    ids=["linear", "auto"],
)
def test_no_test_learns_from_every_sample(cluster, flags, shape):
    rows = [row | {"split": "test", "sky": "sun"} for row in dated_days(100)]
    rows[-1]["sky"] = "snow"
    files = trading.job_flags(cluster, rows)
    out = cluster.folder / "out"
    done = solvent("train", *files, "--no-test", "--out", out, *flags)
    assert f"{shape} and 0 test samples" in done.stderr
    assert "sky (snow, sun)" in done.stderr
    for text in (done.stdout, (out / "report.html").read_text()):
        assert "Nothing was tested" in text
        assert "on the test samples" not in text
        assert "better than" not in text
        assert "equally well" not in text
    assert json.loads((out / "result.json").read_text())["absolute_regret"] is None
    assert solvent_json("evaluate", out, *files[-2:])["trained_on"]["samples"] == 100

    files = trading.job_flags(cluster, [row | {"sky": "sun"} for row in dated_days(115)])
    later = solvent_json("train", *files, "--start-from", out, "--epochs", 1)
    assert later["absolute_regret"] is not None


def test_a_backtest_in_python(cluster, client, tmp_path):
    _, program, _, cost_map, _, history = flags = trading.job_flags(cluster, dated_days(120))
    options = {"cost_map": cost_map, "recipe": "linear", "epochs": 3, "progress": False}
    model = client.backtest(program, history, **options)
    printed = solvent_json("backtest", *flags, *QUICK, "--out", tmp_path / "printed")
    periods = model.folds()
    assert list(periods["mean_regret"]) == [fold["absolute_regret"] for fold in printed["folds"]]
    assert list(periods["first_sample"]) == [fold["first_sample"] for fold in printed["folds"]]
    assert "That covers 4 periods" in model.verdict

    model.save(tmp_path / "saved")
    saved = json.loads((tmp_path / "saved/result.json").read_text())
    assert saved["folds"][0].keys() == printed["folds"][0].keys()
    for folder in ("saved", "printed"):
        assert client.load(tmp_path / folder).folds().equals(periods)

    live = client.train(program, history, no_test=True, **options)
    live.save(tmp_path / "live")
    assert "Nothing was tested" in client.load(tmp_path / "live").verdict
