"""Input that could mean two things is refused, with the way to say which."""

import csv
import random

import pytest
import trading

from scripts.programs import Cluster, solvent, solvent_json

QUICK = ["--recipe", "linear", "--method", "mse", "--epochs", 60]


@pytest.fixture(scope="module")
def model():
    with Cluster() as cluster:
        solvent_json("train", *trading.job_flags(cluster), *QUICK, "--out", cluster.folder / "run")
        yield cluster.folder / "run"


def data(cluster, rows):
    return ["--data", cluster.write("new.csv", trading.table(rows))]


def refusal(*arguments):
    done = solvent(*arguments)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_task_column_is_needed_unless_a_model_file_stands_in(model, cluster, command):
    rows = [row | {"rhs:stock": 1} for row in trading.days(5, seed=1)]
    key = "decisions" if command == "predict" else "mean_objective"
    whole = solvent_json(command, model, *data(cluster, rows))[key]
    lacking = data(cluster, trading.without(rows, "rhs:stock"))
    assert "new.csv: the table lacks the task column rhs:stock" in refusal(command, model, *lacking)
    today = cluster.write("today.lp", trading.program(stock=1))
    given = solvent_json(command, model, *lacking, "--model", today)[key]
    if command == "predict":
        whole, given = ([decision["values"] for decision in one] for one in (whole, given))
    assert given == whole
    # Another name for the same entry will do.
    renamed = [row | {"upper:stock": 1} for row in trading.without(rows, "rhs:stock")]
    assert solvent(command, model, *data(cluster, renamed)).returncode == 0


def test_a_model_file_for_each_sample_is_remembered(cluster):
    rows = trading.without(trading.days(40), "rhs:stock")
    named = [row | {"model": ("trade.lp", "full.lp")[i % 2]} for i, row in enumerate(rows)]
    flags = [*trading.job_flags(cluster, named), *QUICK, "--out", cluster.folder / "run"]
    solvent_json("train", *flags, "--model", cluster.write("full.lp", trading.program(stock=1)))
    assert "task column model" in refusal("predict", cluster.folder / "run", *data(cluster, rows))


def test_empty_task_cells_are_counted_where_training_had_some(cluster):
    rows, folder = trading.days(50), cluster.folder / "run"
    rows[1]["rhs:stock"] = rows[3]["rhs:stock"] = ""
    solvent_json("train", *trading.job_flags(cluster, rows), *QUICK, "--out", folder)
    notes = solvent_json("predict", folder, *data(cluster, rows[:5]))["notes"]
    assert "2 empty task cells keep the model file's number: rhs:stock (2, from line 3)" in notes


def test_a_fee_under_a_cost_map_needs_a_choice(model, cluster):
    flags = [*trading.job_flags(cluster, text=trading.program(trading.FEE_ON_SALES)), *QUICK]
    message = refusal("train", *flags)
    assert "'sell_" in message
    assert "--known-costs keep" in message

    folder = cluster.folder / "run"
    kept = solvent_json("train", *flags, "--known-costs", "keep", "--out", folder)
    assert kept["mean_optimum"] == pytest.approx(
        sum(map(trading.best, trading.days(200)[180:])) / 20
    )
    replaced = solvent_json("train", *flags, "--known-costs", "replace")
    assert replaced["mean_optimum"] > kept["mean_optimum"] + 1
    note = "the cost map replaces these coefficients of the model: sell_early (-2), sell_late (-2)"
    assert note in replaced["notes"]

    # The choice stays with the model, and a model that was never asked asks now.
    again = [*data(cluster, trading.days(200)[180:]), "--model", cluster.folder / "trade.lp"]
    assert solvent_json("evaluate", folder, *again)["mean_objective"] == kept["mean_objective"]
    assert "--known-costs keep" in refusal("evaluate", model, *again)
    scored = solvent_json("evaluate", model, *again, "--known-costs", "keep")
    assert scored["mean_optimum"] == pytest.approx(kept["mean_optimum"])


@pytest.mark.parametrize("fee", [0, 0.5])
def test_coefficients_that_prices_explain_are_replaced_with_a_note(cluster, fee):
    """Jobs use overlapping runs of hours, and the file gives their costs to six digits."""
    draws = random.Random(0)
    hours = [f"hour{hour}" for hour in range(30)]
    prices = {hour: draws.uniform(-5, 90) for hour in hours}
    jobs = {
        f"job{start}_{length}": (draws.uniform(0.5, 3), hours[start : start + length])
        for length in (3, 4, 9)
        for start in range(31 - length)
    }
    costs = {job: power * sum(map(prices.get, used)) for job, (power, used) in jobs.items()}
    costs["job7_4"] += fee
    objective = "\n".join(f"{cost:+.6g} {job}" for job, cost in costs.items())
    program = f"Minimize\n{objective}\nSubject To\n{' + '.join(jobs)} = 1\nEnd\n"
    lines = [f"{job},{hour},{power}" for job, (power, used) in jobs.items() for hour in used]
    flags = ["--model", cluster.write("jobs.lp", program), "--dry-run"]
    flags += [
        "--cost-map",
        cluster.write("map.csv", "\n".join(["variable,cost,multiplier", *lines])),
    ]
    rows = [{"heat": i % 7} | {hour: draws.uniform(1, 9) for hour in hours} for i in range(20)]
    if fee:
        assert "'job7_4'" in refusal("train", *flags, *data(cluster, rows))
    else:
        notes = solvent_json("train", *flags, *data(cluster, rows))["notes"]
        assert any(note.startswith("the cost map replaces") for note in notes)


@pytest.mark.parametrize("factor", [1000, 0.001, -100])
def test_only_the_rows_in_another_unit_are_refused(model, cluster, factor):
    rows = trading.days(3)
    for row in rows[1:]:
        row["load"] *= factor
    done = solvent("predict", model, *data(cluster, rows), "--csv")
    assert done.returncode == 3
    assert "new.csv line 3 (sample day 1): 'load' is" in done.stderr
    assert "--allow-extrapolation" in done.stderr
    statuses = {row["sample"]: row["status"] for row in csv.DictReader(done.stdout.splitlines())}
    assert list(statuses.values()) == ["OPTIMAL", "REFUSED", "REFUSED"]


def test_a_mild_excess_is_noted_on_its_decision(model, cluster):
    rows = trading.days(2)
    rows[1]["load"] = 320
    flags = ["predict", model, *data(cluster, rows)]
    usual, high = solvent_json(*flags)["decisions"]
    (note,) = high["notes"]
    assert (usual["notes"], high["status"]) == ([], "OPTIMAL")
    assert note.startswith("'load' is 320, outside its training range of 200.")
    assert note in solvent(*flags).stdout.split("day 1")[1]
    lines = csv.DictReader(solvent(*flags, "--csv").stdout.splitlines())
    assert {(line["sample"], line["note"].lstrip("'")) for line in lines} == {
        ("day 0", ""),
        ("day 1", note.lstrip("'")),
    }
