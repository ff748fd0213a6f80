"""A rare day is decided, a broken feed is refused, and what is known is used."""

import csv
import json
import warnings

import numpy as np
import pandas as pd
import pytest
import shop
from shop import AVERAGE_ALONE, ITEMS, data

from scripts.programs import Cluster
from scripts.programs import solvent as run


@pytest.fixture(scope="module")
def model():
    with Cluster() as cluster:
        yield shop.train(cluster, shop.PICK, shop.prices(300), *AVERAGE_ALONE)


@pytest.fixture(scope="module")
def lagged():
    with Cluster() as cluster:
        yield shop.train(cluster, shop.PICK, wandering(400), "--lags", "1,2", *AVERAGE_ALONE)


def wandering(count):
    """Each price follows its own yesterday, and all share a level."""
    draws = np.random.default_rng(0)
    values = np.zeros((count, len(ITEMS)))
    for day in range(1, count):
        values[day] = 0.85 * values[day - 1] + draws.normal(0, 2, len(ITEMS)) + draws.normal(0, 1)
    return pd.DataFrame(50 + values, columns=ITEMS).round(2).assign(date=shop.dates(count, 0))


def tomorrow(count=3):
    return shop.prices(count, first=300).drop(columns=ITEMS).astype({"rhs:take": float})


def decide(*arguments, code=0):
    done = run("predict", *arguments, "--json")
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def statuses(answer):
    return [one["status"] for one in answer["decisions"]]


def warned(answer):
    return any(note.startswith("warning") for note in answer["notes"])


@pytest.mark.parametrize("factor", [100, 1000, 0.01, 0.001])
@pytest.mark.parametrize("count", [1, 10])
def test_a_column_in_another_unit_is_refused(model, cluster, factor, count):
    days = tomorrow(count)
    flags = [model, *data(cluster, days.assign(load=factor * days["load"]))]
    answer = decide(*flags, code=3)
    assert set(statuses(answer)) == {"REFUSED"}
    assert "'load' is" in answer["decisions"][0]["notes"][0]
    assert "another unit" in answer["decisions"][0]["notes"][0]
    forced = decide(*flags, "--allow-extrapolation")
    assert set(statuses(forced)) == {"OPTIMAL"} and warned(forced)


@pytest.mark.parametrize(("factor", "count"), [(10, 1), (0.1, 1), (1000, 3)])
def test_any_other_extreme_is_decided_with_a_warning(model, cluster, factor, count):
    days = tomorrow(count)
    days.loc[0, "load"] *= factor
    answer = decide(model, *data(cluster, days))
    assert set(statuses(answer)) == {"OPTIMAL"} and warned(answer)
    assert [one["unusual"] for one in answer["decisions"]] == [True] + [False] * (count - 1)


def test_ordinary_days_raise_no_warning(client, model):
    with warnings.catch_warnings(action="error"):
        decisions = client.load(model).predict(tomorrow(300))
    assert {one.status for one in decisions} == {"OPTIMAL"}


def test_only_the_features_that_the_model_relies_on_are_needed(model, cluster):
    days = tomorrow(4)
    days.loc[0, "meter_a"] = days.loc[1, "wind"] = np.nan
    days.loc[2, [name for name in days if name.startswith("meter")]] = np.nan
    answer = decide(model, *data(cluster, days), code=3)
    assert statuses(answer) == ["OPTIMAL", "REFUSED", "OPTIMAL", "OPTIMAL"]
    assert answer["decisions"][0]["notes"] == []
    assert answer["decisions"][1]["notes"][0].endswith("of what the model relies on: wind")


def test_a_refused_sample_leaves_the_others_as_they_were(model, cluster, client, solvent):
    days = tomorrow()
    whole = decide(model, *data(cluster, days))["decisions"]
    days.loc[0, "rhs:take"] = np.nan
    flags = [model, *data(cluster, days)]
    refused, *others = decide(*flags, "--explain", code=3)["decisions"]
    assert [one["values"] for one in others] == [one["values"] for one in whole[1:]]
    assert (refused["values"], refused["costs"], refused["objective"]) == ({}, {}, None)
    assert "'rhs:take' is empty" in refused["notes"][0]

    done = run("predict", *flags, "--out", cluster.folder / "plan.csv")
    assert done.returncode == 3 and "1 of 3 samples are refused" in done.stderr
    with (cluster.folder / "plan.csv").open() as file:
        rows = {(row["status"], row["value"] == "") for row in csv.DictReader(file)}
    assert rows == {("REFUSED", True), ("OPTIMAL", False)}
    assert decide(*flags, "--allow-extrapolation")["decisions"][0]["values"] == whole[0]["values"]

    with pytest.warns(solvent.SolventWarning, match="refused, unless `allow_extrapolation`"):
        decisions = client.load(model).predict(days)
    assert [one.status for one in decisions] == ["REFUSED", "OPTIMAL", "OPTIMAL"]
    assert decisions.to_frame().isna().all(axis="columns").tolist() == [True, False, False]


def after(cluster, folder, history, code=0):
    """Returns the decision of the day after the history."""
    day = pd.DataFrame({"date": shop.dates(1, len(history))})
    earlier = data(cluster, history.tail(60), "recent.csv", "--history")
    return decide(folder, *data(cluster, day), *earlier, code=code)["decisions"][0]


@pytest.mark.parametrize("factor", [100, 0.001])
def test_a_history_in_another_unit_is_refused(lagged, cluster, factor):
    history = wandering(420)
    history[ITEMS] *= factor
    assert "another unit" in after(cluster, lagged, history, code=3)["notes"][0]


@pytest.mark.parametrize("spike", [400, 40_000])
def test_an_isolated_spike_is_damped(lagged, cluster, spike):
    history = wandering(420)
    history.loc[419, "item_0"] = spike
    decision = after(cluster, lagged, history)
    assert decision["costs"]["item_0"] < 90
    assert f"'item_0, 1 before' is {spike}, far outside" in decision["notes"][0]
    assert decision["unusual"]
    # It is no news when it reaches the next lag.
    history = wandering(421)
    history.loc[419, "item_0"] = spike
    decision = after(cluster, lagged, history)
    assert "'item_0, 2 before'" in decision["notes"][0] and not decision["unusual"]
    # Once it has left the lags, it must not linger in their means.
    history = wandering(425)
    usual = after(cluster, lagged, history)
    history.loc[419, "item_0"] = spike
    later = after(cluster, lagged, history)
    assert later["costs"] == pytest.approx(usual["costs"], abs=1.5) and not later["unusual"]


@pytest.mark.parametrize(
    "rise",
    [np.full(3, 150), np.full(40, 150), np.linspace(5, 200, 40)],
    ids=["new", "old", "trend"],
)
def test_a_shift_or_a_trend_is_followed(lagged, cluster, rise):
    history = wandering(440)
    history.loc[440 - len(rise) :, ITEMS] += rise[:, None]
    decision = after(cluster, lagged, history)
    assert not any("counts as" in note for note in decision["notes"])
    assert list(decision["costs"].values()) == pytest.approx(history[ITEMS].iloc[-1], rel=0.15)


def test_a_users_own_lags_are_damped_and_followed_too(cluster):
    history = wandering(400)
    for lag in (1, 2):
        history[[f"ago{lag}_{item}" for item in ITEMS]] = history[ITEMS].shift(lag)
    folder = shop.train(cluster, shop.PICK, history[2:-1], *AVERAGE_ALONE)
    days = pd.concat([history.tail(1)] * 3, ignore_index=True).drop(columns=ITEMS)
    days.loc[1, "ago1_item_0"] = 400
    days.loc[2, [name for name in days if name.startswith("ago")]] += 150
    usual, spiked, shifted = (
        one["costs"] for one in decide(folder, *data(cluster, days))["decisions"]
    )
    assert spiked["item_0"] < 90
    assert shifted == pytest.approx({item: usual[item] + 150 for item in ITEMS}, abs=4)


def test_a_day_whose_lags_are_not_known_yet_does_not_stop_the_day_before(lagged, cluster):
    days = pd.DataFrame({"date": shop.dates(2, 420)})
    earlier = data(cluster, wandering(420), "recent.csv", "--history")
    assert statuses(decide(lagged, *data(cluster, days), *earlier, code=3)) == [
        "OPTIMAL",
        "REFUSED",
    ]


def test_a_known_cost_is_used_and_an_own_one_is_not(model, cluster):
    days = tomorrow(2).assign(wind=9.0)
    plain = decide(model, *data(cluster, days))["decisions"]
    assert plain[0]["values"]["item_0"] == 0
    answer = decide(model, *data(cluster, days.assign(item_0=1)))
    assert answer["decisions"] == plain
    assert any("never reach its decision" in note for note in answer["notes"])

    days["known:item_0"] = [1, np.nan]
    known, predicted = decide(model, *data(cluster, days))["decisions"]
    assert (known["costs"]["item_0"], known["values"]["item_0"]) == (1, 1)
    assert known["expected_objective"] < 51 and predicted == plain[1]
    done = run("predict", model, *data(cluster, days.assign(**{"known:item_9": 1})))
    assert done.returncode == 2 and "'known:item_9' gives nothing that is predicted" in done.stderr


def test_costs_that_are_all_known_leave_no_risk(cluster):
    folder = shop.train(cluster, shop.PICK, shop.prices(200), "--cvar", 0.9, "--no-test")
    day = tomorrow(1).assign(**{f"known:{item}": 9 - i for i, item in enumerate(ITEMS)})
    (decision,) = decide(folder, *data(cluster, day))["decisions"]
    assert list(decision["values"].values()) == [0, 0, 1, 1]
    assert decision["objective_interval"] == pytest.approx([13, 13])


def test_a_long_table_takes_known_costs(cluster):
    rows = shop.prices(101).melt(["date", "wind"], ITEMS, "variable", "cost")
    rows = rows.rename(columns={"date": "sample"})
    is_last = rows["sample"] == rows["sample"].max()
    folder = shop.train(cluster, shop.PICK, rows[~is_last], *AVERAGE_ALONE)
    day = rows[is_last].drop(columns="cost").assign(**{"known:cost": [99, 99, None, None]})
    (decision,) = decide(folder, *data(cluster, day))["decisions"]
    assert list(decision["values"].values()) == [0, 0, 1, 1]


@pytest.mark.parametrize("risk", [[], ["--service", "short_*=0.9"], ["--cvar", 0.9]])
def test_a_closed_store_gets_no_bread_and_a_new_one_is_not_guessed(cluster, risk):
    flags = [*shop.UNCERTAIN, *risk, "--no-test"]
    folder = shop.train(cluster, shop.bakery("ab"), shop.demands(200), *flags)
    days = shop.demands(2, first=200, stores="")
    closed, opened = decide(
        folder, *data(cluster, days.assign(**{"known:rhs:demand_a": [0, None]}))
    )["decisions"]
    assert closed["values"]["bake_a"] == closed["costs"]["rhs:demand_a"] == 0
    assert min(closed["values"]["bake_b"], opened["values"]["bake_a"]) > 90

    larger = ["--model", cluster.write("larger.lp", shop.bakery("abc"))]
    for table in (days, days.assign(**{"rhs:demand_c": 5})):
        answer = decide(folder, *data(cluster, table), *larger, code=3)
        assert "cannot predict rhs:demand_c" in answer["decisions"][0]["notes"][0]
    forced = decide(folder, *data(cluster, table), *larger, "--allow-extrapolation")
    assert forced["decisions"][0]["values"]["bake_c"] == 77
    given = days.assign(**{"known:rhs:demand_c": [30, None]})
    known, unknown = decide(folder, *data(cluster, given), *larger, code=3)["decisions"]
    assert (known["values"]["bake_c"], unknown["status"]) == (30, "REFUSED")
    done = run("evaluate", folder, *data(cluster, shop.demands(5, 200, "abc")), *larger)
    assert done.returncode == 2 and "cannot predict rhs:demand_c" in done.stderr


def test_a_bound_table_takes_known_values_and_predicts_a_new_store(cluster):
    flags = [*shop.UNCERTAIN, "--bind", "demand=rhs:demand_{store}", "--no-test"]
    folder = shop.train(cluster, shop.bakery("ab"), shop.by_store(shop.demands(200)), *flags)
    day = shop.by_store(shop.demands(1, 200, "abc")).assign(demand=0)
    larger = ["--model", cluster.write("larger.lp", shop.bakery("abc"))]
    answer = decide(
        folder, *data(cluster, day.assign(**{"known:demand": [0, None, None]})), *larger
    )
    (values,) = (one["values"] for one in answer["decisions"])
    assert values["bake_a"] == 0 and min(values["bake_b"], values["bake_c"]) > 90
    assert any("'known:demand'" in note for note in answer["notes"])
    assert statuses(decide(folder, *data(cluster, day[:2]), *larger, code=3)) == ["REFUSED"]


def test_a_known_value_is_not_taken_for_the_days_after_it(cluster):
    """Today's bread is for tomorrow, which a store that is closed today still needs."""
    program = "Minimize\nbake + 4 short + 0.5 left\nSubject To\ndemand: sold + short = 100\n"
    program += "stock: sold + left = 0\nflow: next - left - bake = 0\nEnd\n"
    history = shop.demands(120, stores="a").rename(columns={"rhs:demand_a": "rhs:demand"})
    flags = ["--uncertain", "rhs:demand", "--carry", "next=rhs:stock", "--no-test"]
    flags += [word for name in ("short", "sold", "left", "next") for word in ("--recourse", name)]
    folder = shop.train(cluster, program, history, *flags)
    days = shop.demands(2, 120, "").assign(**{"known:rhs:demand": 0, "rhs:stock": [0, None]})
    closed, stateless = decide(folder, *data(cluster, days), code=3)["decisions"]
    assert closed["values"]["short"] == 0 and closed["values"]["bake"] > 80
    assert "needs the state that it starts from" in stateless["notes"][0]
