"""How the default job chooses its model, on histories whose right answer is known."""

import json
import random
from statistics import NormalDist

import pandas as pd
import pytest

from scripts.programs import solvent, solvent_json

PICK = "min\n a + b\nst\n need: a + b = 1\nend\n"
ORDER = "min\n 3 order + 10 short\nst\n demand: order + short >= 100\nend\n"


def train(cluster, rows, *flags, program=PICK, out="run"):
    files = ["--model", cluster.write("plan.lp", program)]
    files += ["--data", cluster.write("history.csv", pd.DataFrame(rows).to_csv(index=False))]
    return solvent_json("train", *files, *flags, "--out", cluster.folder / out)


def decide(cluster, row, out="run"):
    data = cluster.write("new.csv", pd.DataFrame([row]).to_csv(index=False))
    (decision,) = solvent_json("predict", cluster.folder / out, "--data", data)["decisions"]
    return decision


def chosen(result):
    return next(one for one in result["candidates"] if one["chosen"])


def orders(count, effect):
    """A large order makes a dearer by `effect`. Only a network that sees the task can tell."""
    draws = random.Random(0)
    needs = [draws.choice([1, 3]) for _ in range(count)]
    return [
        {"x": draws.random(), "rhs:need": n, "a": draws.gauss(5 + effect * (n - 2), 0.3), "b": 5}
        for n in needs
    ]


def test_a_correction_is_kept_on_evidence(cluster):
    result = train(cluster, orders(800, effect=1))
    assert chosen(result)["decision_focused"]
    assert chosen(result)["weight"] == 1
    average = next(one for one in result["candidates"] if one["name"] == "the average")
    assert result["absolute_regret"] < 0.1 * average["regrets"]["absolute_regret"]


def test_a_correction_is_dropped_on_noise(cluster):
    result = train(cluster, orders(800, effect=0))
    assert any(one["decision_focused"] for one in result["candidates"])
    assert chosen(result)["name"] == "the average"


def test_the_expected_objective_is_a_forecast_where_all_forecasters_decide_alike(cluster):
    draws = random.Random(0)
    xs = [draws.uniform(0, 1) for _ in range(400)]
    train(cluster, [{"x": x, "a": 100 + 100 * x + draws.gauss(0, 5), "b": 900} for x in xs])
    assert decide(cluster, {"x": 0.9})["expected_objective"] == pytest.approx(190, abs=2)


def stores(count):
    """The new store opens with the validation samples, and only there is a the dearer."""
    draws = random.Random(0)
    names = [draws.choice(["north", "south", "new"][: 2 if i < 240 else 3]) for i in range(count)]
    return [
        {"store": name, "a": (9 if name == "new" else 1) + draws.gauss(0, 0.3), "b": 4}
        for name in names
    ]


def test_a_store_that_opened_during_validation_is_known(cluster):
    assert train(cluster, stores(300))["absolute_regret"] == pytest.approx(0, abs=1e-9)
    assert decide(cluster, {"store": "new"})["values"]["b"] == 1


def sloped(count, slope, seed):
    draws = random.Random(seed)
    xs = [round(draws.uniform(-1, 1), 4) for _ in range(count)]
    return [{"x": x, "a": 5 + slope * x + draws.gauss(0, 0.1), "b": 5} for x in xs]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([], []),
        (["--method", "spo"], []),
        (["--recipe", "linear"], []),
        ([], ["--recipe", "linear"]),
    ],
)
def test_a_job_that_starts_from_a_model_fits_its_forecasters_again(cluster, first, second):
    train(cluster, sloped(100, 3, seed=0), "--epochs", 2, *first, out="old")
    later = ["--epochs", 2, "--start-from", cluster.folder / "old", *second]
    train(cluster, sloped(100, -3, seed=1), *later)
    decision = decide(cluster, {"x": 1})
    assert decision["values"]["a"] == 1
    assert decision["expected_objective"] == pytest.approx(2, abs=0.2)


def test_an_earlier_correction_goes_on_only_if_new_samples_can_judge_it(cluster):
    rows = orders(1400, effect=1)
    train(cluster, rows[:800], out="old")
    flags = ["--start-from", cluster.folder / "old", "--epochs", 2]
    assert "with the earlier correction" in chosen(train(cluster, rows, *flags))["name"]
    few = train(cluster, rows[:810], *flags)
    assert any("too few samples are new" in note for note in few["notes"])
    assert not any("earlier" in one["name"] for one in few["candidates"])


def test_samples_that_an_earlier_model_learned_do_not_validate(cluster):
    rows, flags = sloped(200, 3, seed=0), ["--recipe", "linear", "--epochs", 1]
    train(cluster, rows[:175], *flags, "--no-test", out="old")
    table = cluster.write("all.csv", pd.DataFrame(rows).to_csv(index=False))
    files = ["--model", cluster.folder / "plan.lp", "--data", table]
    done = solvent(
        "train", *files, *flags, "--start-from", cluster.folder / "old", "--dry-run", "--json"
    )
    data = json.loads(done.stdout)["data"]
    assert (data["training_samples"], data["validation_samples"]) == (175, 5)


def test_a_short_history_of_uncertain_demand_is_planned_over_scenarios(cluster):
    draws = random.Random(0)
    demands = [NormalDist(100, 8).inv_cdf((i + 0.5) / 80) for i in range(80)]
    draws.shuffle(demands)
    rows = [{"x": draws.random(), "rhs:demand": demand} for demand in demands]
    flags = ["--uncertain", "rhs:demand", "--recourse", "short", "--epochs", 2]
    first = chosen(train(cluster, rows, *flags, program=ORDER))
    assert "scenarios" in first["name"]
    assert not first["decision_focused"]
    # The best order is the demand's 70th percentile.
    assert decide(cluster, {"x": 0.5})["values"]["order"] == pytest.approx(104.2, abs=3)
    rows = [row | {"rhs:demand": row["rhs:demand"] + 50} for row in rows]
    train(cluster, rows, *flags, "--start-from", cluster.folder / "run", program=ORDER, out="next")
    assert decide(cluster, {"x": 0.5}, "next")["values"]["order"] == pytest.approx(154.2, abs=3)
