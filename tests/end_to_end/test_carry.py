"""State that each sample hands on to the next."""

import csv
import datetime
import random
import re
import shutil
import subprocess
import sys
import time

import pytest

from scripts.programs import ROOT, Cluster, solvent, solvent_json

# An order arrives the next day, so the program as it stands never orders.
SHOP = """Maximize
 profit: 10 sold - 4 order - 0.5 left
Subject To
 demand: sold <= 50
 stock: sold + left = 20
 tomorrow: next - left - order = 0
 {more}
End
"""
RECOURSE = ["sold", "left", "next"]
FLAGS = ["--uncertain", "rhs:demand", *(f"--recourse={name}" for name in RECOURSE)]
CARRY = ["--carry", "next=rhs:stock"]


def days(count=200):
    draws = random.Random(0)
    dates = (datetime.date(2026, 1, 1) + datetime.timedelta(days=day) for day in range(count))
    return [
        {"date": str(date), "rhs:demand": round(draws.gauss(80 if date.weekday() == 5 else 40, 8))}
        for date in dates
    ]


def table(rows):
    return "".join(",".join(map(str, line)) + "\n" for line in [rows[0], *map(dict.values, rows)])


def files(cluster, rows=None, more=""):
    model = cluster.write("shop.lp", SHOP.format(more=more))
    return ["--model", model, "--data", cluster.write("sales.csv", table(rows or days()))]


def listed_in(folder):
    with (folder / "tested.csv").open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def shop():
    with Cluster() as scratch:
        scratch.out = scratch.folder / "run"
        scratch.result = solvent_json(
            "train", *files(scratch), *FLAGS, *CARRY, "--out", scratch.out
        )
        yield scratch


def test_the_verdict_is_against_the_best_other_rule(shop):
    result, baselines = shop.result, shop.result["baselines"]
    assert baselines["as_it_stands"]["mean_objective"] == pytest.approx(10 * 20 / 20)
    assert baselines["ridge"] is None
    assert 0.9 * result["mean_optimum"] < result["mean_objective"] < result["mean_optimum"]
    gains = {one["reference"]: one["absolute_gain"] for one in result["comparisons"]}
    # That one borrows the model's rule, and so says nothing of it.
    del gains["a plain forecast with scenarios"]
    assert len(gains) == 3
    assert result["verdict"]["reference"] == min(gains, key=gains.get)
    assert "Carried state" in (shop.out / "report.html").read_text()


def test_hindsight_is_the_best_plan_for_the_whole_run(shop):
    first, *later = (row["rhs:demand"] for row in days()[-20:])
    assert shop.result["mean_optimum"] == pytest.approx((10 * min(first, 20) + 6 * sum(later)) / 20)


def test_the_reported_run_is_what_predict_gives_day_after_day(shop, client):
    model, stock, profits = client.load(shop.out), 20, []
    for day, row in zip(days()[-20:], listed_in(shop.out), strict=True):
        today = shop.write("today.csv", table([{"date": day["date"], "rhs:stock": stock}]))
        order = model.predict(today)[0].values["order"]
        sold = min(stock, day["rhs:demand"])
        profits.append(10 * sold - 4 * order - 0.5 * (stock - sold))
        listed = [float(row[name]) for name in ("rhs:stock", "order", "true objective")]
        assert (row["date"], listed) == (day["date"], pytest.approx([stock, order, profits[-1]]))
        stock += order - sold
    assert shop.result["mean_objective"] == pytest.approx(sum(profits) / 20)
    assert list(model.tested()["true objective"]) == pytest.approx(profits)


def test_predict_says_what_it_hands_on_and_what_a_unit_is_worth(shop):
    thursday_and_friday = [{"date": f"2026-07-{day}", "rhs:stock": 45} for day in (23, 24)]
    flags = ["predict", shop.out, "--data", shop.write("new.csv", table(thursday_and_friday))]
    thursday, friday = solvent_json(*flags, "--explain")["decisions"]
    assert friday["handed_on"]["rhs:stock"] > thursday["handed_on"]["rhs:stock"] + 25
    values = friday["values"]
    assert friday["handed_on"] == {"rhs:stock": values["next"]}
    own = 10 * values["sold"] - 4 * values["order"] - 0.5 * values["left"]
    assert friday["objective"] == friday["expected_objective"] == pytest.approx(own)
    # It stops ordering where a further unit is worth about its price.
    assert 3 < friday["unit_worths"]["rhs:stock"] < 5
    assert "a further unit is worth" in solvent(*flags, "--explain").stdout
    assert ",rhs:stock," in solvent(*flags, "--csv").stdout


@pytest.mark.parametrize(
    ("text", "code"), [("date\n2026-07-23\n", 2), ("date,rhs:stock\n2026-07-23,\n", 3)]
)
def test_predict_refuses_a_sample_without_its_state(shop, text, code):
    done = solvent("predict", shop.out, "--data", shop.write("bare.csv", text))
    assert done.returncode == code
    assert "rhs:stock" in done.stderr


def test_evaluate_starts_from_the_tables_state_and_then_carries_its_own(shop):
    def score(first, later):
        rows = [row | {"rhs:stock": later if i else first} for i, row in enumerate(days(220)[200:])]
        new = shop.write("later.csv", table(rows[::-1]))
        return solvent_json("evaluate", shop.out, "--data", new)["mean_objective"]

    assert score(0, 0) == score(0, 500) < score(30, 0) - 5


def test_workers_python_and_a_resume_give_the_same_weights(shop, cluster, solvent):
    workers = [cluster.worker().address, cluster.worker().address]
    trainer = cluster.trainer(workers)
    _, model, _, data = files(cluster)
    with solvent.Client(trainer.address) as client:
        options = {
            "uncertain": ["rhs:demand"],
            "recourse": RECOURSE,
            "carry": {"next": "rhs:stock"},
        }
        job = client.submit(model, data, **options)
        while not (cluster.state / "jobs" / job.id / "choices").exists():
            time.sleep(0.01)
        trainer.kill()
        cluster.trainer(workers, listen=trainer.address)
        trained = job.wait()
        assert trained.result.weights_sha256 == shop.result["weights_sha256"]
        assert "Each sample hands on next" in trained.verdict
        assert "program as it stands" in trained.scores().index


def test_a_backtest_pools_its_runs(cluster):
    out = cluster.folder / "run"
    flags = [*files(cluster, days(120)), *FLAGS, *CARRY, "--folds", 2, "--out", out]
    result = solvent_json("backtest", *flags)
    rows = listed_in(out)
    assert [row["rhs:stock"] for row in rows[::30]] == ["20", "20"]
    objectives = [float(row["true objective"]) for row in rows]
    assert result["mean_objective"] == pytest.approx(sum(objectives) / 60)
    assert result["mean_objective"] > 10 * result["baselines"]["as_it_stands"]["mean_objective"]


def test_a_state_that_leaves_no_plan_is_a_failed_decision_that_names_its_row(shop):
    rows = [row | {"rhs:stock": -5 if i == 0 else 20} for i, row in enumerate(days(205)[200:])]
    result = solvent_json("evaluate", shop.out, "--data", shop.write("owed.csv", table(rows)))
    assert result["failed_decisions"] == 1
    assert re.search(r"first failure is .* line 2 .*stock", result["carrying"][-1])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--carry", "next"], "write it as VARIABLE=ENTRY"),
        (["--carry", "nxt=rhs:stock"], "the nearest are next"),
        (["--carry", "next=rhs:stok"], "no row 'stok'"),
        (["--carry", "next=objective:sold"], "cannot take a carried amount"),
        (["--carry", "next=rhs:demand"], "cannot be uncertain too"),
        (["--carry", "n*=rhs:stock"], "equally many '*'"),
        ([*CARRY, "--carry", "left=rhs:stock"], "two variables are carried to"),
        ([*CARRY, "--recipe", "linear"], "--carry takes no --recipe"),
    ],
)
def test_what_cannot_be_carried_is_refused(cluster, flags, message):
    done = solvent("train", *files(cluster), *FLAGS, *flags, "--dry-run")
    assert done.returncode == 2
    assert message in done.stderr


def test_a_lead_time_of_two_days_is_learned(cluster):
    shop = SHOP.format(more="arriving: arrives = 40").replace("left - order", "left - arrives")
    flags = [*files(cluster, days(300)), *FLAGS, *CARRY, "--carry", "order=rhs:arriving"]
    cluster.write("shop.lp", shop)
    result = solvent_json("train", *flags)
    learned = result["baselines"]["learned_value"] or result
    assert learned["mean_objective"] > 0.8 * result["mean_optimum"]


def prices(cluster, bounds, count, more=None):
    """Ten whole units are needed a day, and cost 1 on Mondays and 3 on other days."""
    model = "min\n 0 buy + 0.1 left\nst\n stock: left - buy + use = 0\n need: use = 10\n"
    model += f"bounds\n {bounds}\ngeneral\n buy left\nend\n"
    rows = [
        {"date": day["date"], "buy": (1 if i % 7 == 4 else 3) + day["rhs:demand"] % 5 / 50}
        | (more or {})
        for i, day in enumerate(days(count))
    ]
    data = cluster.write("prices.csv", table(rows))
    return ["--model", cluster.write("buy.lp", model), "--data", data, "--carry", "left=rhs:stock"]


def test_whole_amounts_learn_a_value_within_each_samples_own_bounds(cluster):
    result = solvent_json("train", *prices(cluster, "left <= 5", 250, {"upper:left": 70}))
    learned = result["baselines"]["learned_value"] or result
    assert learned["mean_objective"] < 0.75 * result["baselines"]["as_it_stands"]["mean_objective"]
    assert "a bound that no plan beats" in result["carrying"][1]
    assert min(result["absolute_regret"], learned["absolute_regret"]) >= 0


def test_a_history_too_short_to_judge_by_looks_ahead(cluster):
    result = solvent_json("train", *files(cluster, days(10)), *FLAGS, *CARRY, "--no-test")
    assert "by looking ahead" in result["carrying"][0]


def test_a_job_without_carry_lists_its_tested_decisions_too(cluster):
    tutorial, out = ROOT / "examples/tutorial", cluster.folder / "run"
    flags = ["--model", tutorial / "plan.lp", "--data", tutorial / "history.csv", "--out", out]
    result = solvent_json("train", *flags, "--recipe", "linear", "--epochs", 1)
    rows = listed_in(out)
    for column, key in {
        "true objective": "mean_objective",
        "hindsight objective": "mean_optimum",
    }.items():
        assert sum(float(row[column]) for row in rows) / len(rows) == pytest.approx(result[key])
    assert any(float(row["trucks[north,centre]"]) > 0 for row in rows)


def test_the_example_is_what_its_script_writes(tmp_path):
    example = ROOT / "examples/depot"
    subprocess.run([sys.executable, shutil.copy(example / "make_files.py", tmp_path)], check=True)
    for name in ("plan.lp", "sales.csv"):
        assert (tmp_path / name).read_text() == (example / name).read_text()


def test_the_demo_gives_through_workers_what_the_readme_quotes():
    done = subprocess.run([ROOT / "scripts/demo.sh"], capture_output=True, text=True, check=True)
    assert "worker-2 on 127.0.0.1:" in done.stdout
    assert re.search(r"The model is better than .* beyond the noise", done.stdout)
    readme = (ROOT / "README.md").read_text()
    for name in ("model", "looking ahead", "constant value", "program as it stands"):
        printed, quoted = (
            float(re.search(rf"^  {name}  +(\S+)", text, re.MULTILINE)[1])
            for text in (done.stdout, readme)
        )
        # Processors round differently, and a constant value's plans turn on ties.
        assert printed == pytest.approx(quoted, rel=0.05 if name == "constant value" else 0.01)
