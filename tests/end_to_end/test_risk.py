"""Plans for the tail, service levels and intervals, as a user meets them."""

import json
import re
from statistics import NormalDist
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import ended, submit

from scripts.programs import Cluster, solvent_json
from scripts.programs import solvent as run

ORDER = """Minimize
 cost: order + 3 short
Subject To
 demand: order + short >= 100
{more}End
"""
MIX = "Maximize\n gain: safe + risky\nSubject To\n all: safe + risky = 1\nEnd\n"
TRADE = """Maximize
 gain: sell + buy + hold
Subject To
 flow: sell - buy = 0
 door: buy - hold <= 0
Bounds
 hold <= 1000
End
"""
FLAGS = ["--uncertain", "rhs:demand", "--recourse", "short"]


def days(count, seed=0):
    """Demand is 100 + 10 level, with noise of 5 + 15 risk."""
    draws = np.random.default_rng(seed)
    rows = pd.DataFrame(draws.random((count, 2)), columns=["level", "risk"])
    rows["rhs:demand"] = draws.normal(100 + 10 * rows["level"], 5 + 15 * rows["risk"])
    return rows.round(3)


def returns(count, seed=0):
    """The risky asset gains 1.3 on average, and the safe one 1. Their deviations are 3 and 1."""
    draws = np.random.default_rng(seed)
    columns = {"safe": draws.normal(1, 1, count), "risky": draws.normal(1.3, 3, count)}
    return pd.DataFrame({"news": draws.random(count), **columns}).round(4)


def files(cluster, rows, model=None):
    model = cluster.write("plan.lp", model or ORDER.format(more=""))
    return ["--model", model, "--data", cluster.write("history.csv", rows.to_csv(index=False))]


def decide(cluster, folder, rows):
    table = cluster.write("new.csv", rows.to_csv(index=False))
    return solvent_json("predict", folder, "--data", table)["decisions"]


def values(decisions, name):
    return np.array([one["values"].get(name, 0) for one in decisions])


def costs_of(decisions, rows):
    orders = values(decisions, "order")
    return orders + 3 * np.maximum(rows["rhs:demand"].to_numpy() - orders, 0)


def worst_tenth(costs):
    return np.sort(costs)[-len(costs) // 10 :].mean()


@pytest.fixture(scope="module")
def orders():
    """Three models of one history, and their decisions on new days."""
    aims = {"mean": [], "tail": ["--cvar", 0.9], "service": ["--service", "short=0.95"]}
    with Cluster() as cluster:
        rows, new, models = days(800), days(1000, seed=1), {}
        for name, flags in aims.items():
            folder = cluster.folder / name
            done = run("train", *files(cluster, rows), *FLAGS, *flags, "--out", folder)
            assert done.returncode == 0, done.stderr
            models[name] = SimpleNamespace(
                folder=folder,
                printed=" ".join(done.stdout.split()),
                result=json.loads((folder / "result.json").read_text()),
                decisions=decide(cluster, folder, new[["level", "risk"]]),
            )
        yield SimpleNamespace(rows=rows, new=new, **models)


def test_cvar_gives_up_some_of_the_mean_for_the_tail(orders):
    plain, careful = (costs_of(one.decisions, orders.new) for one in (orders.mean, orders.tail))
    assert worst_tenth(careful) < 0.97 * worst_tenth(plain)
    assert careful.mean() > plain.mean()


def test_every_result_gives_the_tail_beside_the_mean(orders, cluster):
    test = orders.rows[720:]
    for model in (orders.mean, orders.tail):
        costs = costs_of(decide(cluster, model.folder, test), test)
        assert model.result["tail_objective"] == pytest.approx(worst_tenth(costs))
        assert model.result["tail_optimum"] == pytest.approx(worst_tenth(test["rhs:demand"]))
        assert "worst 10%" in model.printed


def test_verdicts_use_the_measure_and_face_a_rival_with_scenarios(orders):
    for model, key in ((orders.mean, "mean_objective"), (orders.tail, "tail_objective")):
        gains = {one["reference"]: one["absolute_gain"] for one in model.result["comparisons"]}
        rival = model.result["baselines"]["with_scenarios"][key]
        assert gains["a plain forecast with scenarios"] == pytest.approx(rival - model.result[key])
        assert model.result["verdict"]["absolute_gain"] == min(gains.values())
    assert orders.tail.result["verdict"]["reference"] == "a plain forecast with scenarios"
    assert "in the mean of the worst 10%" in orders.tail.printed


def test_a_service_level_holds_on_new_days(orders):
    def chance_of_enough(decisions):
        margins = values(decisions, "order") - 100 - 10 * orders.new["level"]
        return (margins / (5 + 15 * orders.new["risk"])).map(NormalDist().cdf).mean()

    assert 0.93 <= chance_of_enough(orders.service.decisions) <= 0.97
    assert chance_of_enough(orders.mean.decisions) < 0.75


def test_the_level_reached_is_reported_with_its_interval(orders, cluster):
    table = cluster.write("later.csv", orders.new.to_csv(index=False))
    result = solvent_json("evaluate", orders.service.folder, "--data", table)
    (service,) = result["service"]
    served = values(orders.service.decisions, "order") >= orders.new["rhs:demand"]
    assert service["level"] == pytest.approx(served.mean())
    interval = service["level_interval"]
    assert interval["low"] < service["level"] < interval["high"] < interval["low"] + 0.06
    # The point forecast is cheaper, but only by ignoring the level.
    assert result["verdict"]["reference"] == "a plain forecast with scenarios"
    assert result["baselines"]["point_forecast"]["service_level"] < 0.6
    assert re.search(r"service level of short is 9.* 95% was asked for", orders.service.printed)


def test_intervals_hold_nine_outcomes_in_ten(orders):
    lows, highs = np.array([one["objective_interval"] for one in orders.mean.decisions]).T
    costs = costs_of(orders.mean.decisions, orders.new)
    # No day costs less than its order, so only the upper 5% can fall outside.
    assert np.mean((lows - 1e-6 <= costs) & (costs <= highs)) == pytest.approx(0.95, abs=0.03)
    risky = orders.new["risk"] > 0.5
    assert (highs - lows)[risky].mean() > 1.4 * (highs - lows)[~risky].mean()
    page = (orders.mean.folder / "report.html").read_text()
    assert "Calibration" in page
    assert "The spread of outcomes" in page


@pytest.mark.parametrize("recipe", ["auto", "linear"])
def test_a_model_of_costs_has_intervals_too(cluster, recipe):
    folder, new = cluster.folder / "run", returns(1000, seed=1)
    flags = ["--recipe", recipe, "--method", "mse", "--out", folder]
    history = returns(1000).assign(risky=lambda rows: rows["risky"] + 2)
    solvent_json("train", *files(cluster, history, MIX), *flags)
    decisions = decide(cluster, folder, new[["news"]])
    gains = values(decisions, "safe") * new["safe"] + values(decisions, "risky") * (
        new["risky"] + 2
    )
    lows, highs = np.array([one["objective_interval"] for one in decisions]).T
    assert np.mean((lows <= gains) & (gains <= highs)) == pytest.approx(0.9, abs=0.04)


def test_cvar_of_costs_mixes_assets_in_python_and_over_rpc_alike(client, cluster):
    history = returns(400)
    model = client.train(cluster.write("mix.lp", MIX), history, cvar=0.9, cvar_weight=0.9)
    (decision,) = model.predict(history[["news"]][:1])
    # The least deviation is at a tenth, and the higher mean adds a little.
    assert decision.values["risky"] == pytest.approx(0.12, abs=0.08)
    low, high = decision.objective_interval
    assert high - low == pytest.approx(2 * 1.645 * 0.95, rel=0.25)
    assert "a mix of the mean and the mean of the worst 10%" in model.result.verdict.verdict

    trainer = cluster.trainer([cluster.worker().address, cluster.worker().address])
    job = {
        "models": {"files": [{"name": "mix.lp", "text": MIX}]},
        "table": {"name": "history.csv", "text": history.to_csv(index=False)},
        "risk": {"cvar": 0.9, "cvar_weight": 0.9},
    }
    result = ended(trainer, submit(trainer, {"cost_prediction": job}))["result"]
    assert result["weights_sha256"] == model.result.weights_sha256


def test_a_backtest_pools_the_tail_and_the_service_level(client, cluster):
    task = cluster.write("plan.lp", ORDER.format(more=""))
    aims = {"cvar": 0.8, "service": {"short": 0.9}}
    result = client.backtest(
        task, days(300), uncertain="rhs:*", recourse="short", folds=2, **aims
    ).result
    periods = [fold.result for fold in result.folds]
    assert result.service[0].level == pytest.approx(np.mean([p.service[0].level for p in periods]))
    tail = np.sort(days(300)["rhs:demand"][150:])[-30:].mean()
    assert result.regrets.tail_optimum == pytest.approx(tail)
    assert result.verdict.measure == "the mean of the worst 20%"


def test_a_job_that_starts_from_a_model_keeps_its_aims(orders, cluster):
    rows = pd.concat([orders.rows[600:], days(100, seed=2)])
    result = solvent_json("train", *files(cluster, rows), "--start-from", orders.service.folder)
    assert result["service"][0]["asked"] == 0.95


def test_a_tuned_candidate_never_ends_worse_than_it_began(orders):
    for model in (orders.mean, orders.tail):
        regrets = {
            one["name"]: one["validation_absolute_regret"] for one in model.result["candidates"]
        }
        (tuned,) = (one for one in model.result["candidates"] if one["decision_focused"])
        assert regrets[tuned["name"]] <= regrets[tuned["started_from"]]


def test_scenarios_keep_the_order_of_prices(cluster):
    """Nothing can be gained by buying at the ask to sell at the bid, in any scenario."""
    draws = np.random.default_rng(0)
    news = draws.random(300)
    bid = 50 + draws.normal(0, 2 + 10 * news)
    rows = pd.DataFrame(
        {"news": news, "bid": bid, "ask": bid + draws.exponential(0.2, 300), "fee": 0.001}
    )
    costs = cluster.write(
        "map.csv", "variable,cost,multiplier\nsell,bid,1\nbuy,ask,-1\nhold,fee,-1\n"
    )
    flags = [
        "--cost-map",
        costs,
        "--known-costs",
        "replace",
        "--recourse",
        "sell",
        "--recourse",
        "buy",
    ]
    folder = cluster.folder / "run"
    result = solvent_json(
        "train", *files(cluster, rows, TRADE), *flags, "--epochs", 1, "--out", folder
    )
    assert "scenarios" in result["uncertainty"]
    assert not values(decide(cluster, folder, rows[["news"]][:50]), "hold").any()


@pytest.mark.parametrize(
    ("flags", "more", "words"),
    [
        (["--cvar", 90], "", "--cvar is 90; it must be above 0 and below 1"),
        (["--cvar-weight", 0.5], "", "--cvar-weight needs --cvar"),
        (["--cvar", 0.9, "--cvar-weight", 2], "", "--cvar-weight is 2"),
        (["--cvar", 0.9, "--recipe", "linear"], "", "take no --recipe"),
        (["--cvar", 0.9, "--carry", "order=lower:order"], "", "do not go with --carry"),
        (["--service", "short"], "", "write it as NAME=LEVEL"),
        (["--service", "short=95"], "", "such as 0.95"),
        (["--service", "shrt=0.9"], "", "the nearest are short"),
        (["--service", "order=0.9"], "", "'order', which is decided in advance"),
        (["--service", "short=0.999"], "", r"too short .* held-out samples can show is 99\.\d%"),
        (["--service", "short=0.95"], " cap: order <= 112\n", r"best that can be had is [67]\d"),
    ],
)
def test_refusals(cluster, flags, more, words):
    done = run("train", *files(cluster, days(300), ORDER.format(more=more)), *FLAGS, *flags)
    assert done.returncode == 2
    assert re.search(words, done.stderr), done.stderr
