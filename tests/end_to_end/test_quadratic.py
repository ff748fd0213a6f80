"""Objectives with quadratic terms, against programs whose optimum has a closed form."""

import ast
import re
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from python_client import run, user_variables

from scripts.programs import ROOT, solvent_json
from scripts.programs import solvent as command

RISKS = np.array([1, 2, 4.0])
# Each variable's optimum is its return over twice its risk, within its bounds.
PORTFOLIO = """Maximize
 gain: x0 + x1 + x2 - [ 2 x0 ^2 + 4 x1 ^2 + 8 x2 ^2 ] / 2
Subject To
 all: x0 + x1 + x2 <= 9
Bounds
 x0 <= 1
 x1 <= 1
 x2 <= 1
End
"""
# A shortfall costs 9 times as much as a surplus of the same size, each by its square.
ORDER = """Minimize
 cost: [ 9 short ^2 + left ^2 ]
Subject To
 demand: order + short - left = 10
End
"""


def best(returns):
    return (returns / (2 * RISKS)).clip(0, 1)


def gain(returns, held):
    return (returns * held - RISKS * held**2).sum(axis=-1)


def market(samples=300):
    draws = np.random.default_rng(0)
    signal = draws.normal(size=samples)
    returns = 1.5 + np.outer(signal, [1, -1, 2]) + draws.normal(0, 0.5, (samples, 3))
    return pd.DataFrame({"signal": signal} | {f"x{j}": returns[:, j] for j in range(3)})


@pytest.fixture
def program(solvent):
    return solvent.Program(
        np.ones((1, 3)), row_upper=9, upper=1, quadratic=-np.diag(RISKS), maximize=True
    )


def test_a_file_is_solved_with_and_without_its_integers(cluster):
    text = PORTFOLIO.replace("x0 + x1 + x2 -", "1.2 x0 + x1 + x2 -").replace(
        "End", "General\n x0\nEnd"
    )
    whole, relaxed = (
        solvent_json("solve", cluster.write("m.lp", text), *flags) for flags in ([], ["--relax"])
    )
    assert whole["values"] == pytest.approx({"x0": 1, "x1": 0.25, "x2": 0.125})
    assert relaxed["values"]["x0"] == pytest.approx(0.6)
    assert [whole["engine"], relaxed["engine"]] == ["outer_approximation", "active_set"]


def test_the_default_job_counts_the_terms_and_trains_by_the_exact_gradient(client, program):
    table = market()
    model = client.train(program, table, progress=False)
    assert any("exact-regret" in one.name for one in model.result.candidates)
    tested = model.tested()
    truth, held = table.to_numpy()[-len(tested) :, 1:], tested[["x0", "x1", "x2"]].to_numpy()
    regrets = model.result.regrets
    assert regrets.mean_objective == pytest.approx(gain(truth, held).mean())
    assert regrets.mean_optimum == pytest.approx(gain(truth, best(truth)).mean())

    (decision,) = model.predict({"signal": 0.2}, explain=True)
    costs, values = (np.array(list(one.values())) for one in (decision.costs, decision.values))
    assert values == pytest.approx(best(costs), abs=1e-7)
    assert decision.expected_objective == pytest.approx(gain(costs, values), abs=0.05)


def test_a_file_and_arrays_train_alike_and_a_negated_export_is_turned_back(
    client, program, cluster
):
    negated = PORTFOLIO.replace("Maximize", "Minimize").replace("x0 + x1 + x2 -", "-x0 - x1 - x2 +")
    quick = {"recipe": "linear", "epochs": 2, "progress": False, "sense": "maximize"}
    tasks = [program, cluster.write("m.lp", PORTFOLIO), cluster.write("negated.lp", negated)]
    assert len({client.train(task, market(), **quick).result.weights_sha256 for task in tasks}) == 1


def test_regret_and_its_gradient_are_those_of_the_closed_form(solvent, client, program):
    from solvent.torch import Loss

    truth = market(40).to_numpy()[:, 1:]
    guess = truth + np.random.default_rng(1).normal(size=truth.shape)
    expected = gain(truth, best(truth)) - gain(truth, best(guess))
    assert solvent.regret(client, program, guess, truth).values == pytest.approx(expected, abs=1e-8)
    predicted = torch.tensor(guess, requires_grad=True)
    Loss(client, program, "exact-regret", reduction="sum")(predicted, truth).backward()
    is_inside = (best(guess) > 0) & (best(guess) < 1)
    assert predicted.grad.numpy() == pytest.approx(
        is_inside * (guess - truth) / (2 * RISKS), abs=1e-8
    )


def test_scenarios_order_the_expectile_that_squared_errors_call_for(cluster):
    demands = 20 + np.random.default_rng(0).normal(0, 2, 1200)
    table = pd.DataFrame({"noise": np.arange(len(demands)) % 7, "rhs:demand": demands})
    job = ["--model", cluster.write("order.lp", ORDER), "--uncertain", "rhs:demand"]
    job += ["--data", cluster.write("d.csv", table.to_csv(index=False))]
    job += ["--recourse", "short", "--recourse", "left"]
    result = solvent_json("train", *job, "--out", cluster.folder / "run")
    orders = pd.read_csv(cluster.folder / "run/tested.csv")["order"].to_numpy()
    short = demands[-len(orders) :] - orders
    assert result["mean_objective"] == pytest.approx(np.mean(np.where(short > 0, 9, 1) * short**2))
    # The 0.9 expectile of a normal distribution is 0.862 deviations above its mean.
    assert orders.mean() == pytest.approx(20 + 2 * 0.862, abs=0.25)
    refused = command("train", *job, "--cvar", 0.9)
    assert refused.returncode == 2
    assert "the quadratic term of the recourse variable 'short'" in refused.stderr


def test_cvar_with_known_terms_gives_up_some_of_the_mean_for_the_tail(client, program):
    table = market(800)
    table[["x0", "x1", "x2"]] += np.random.default_rng(1).normal(0, 2, (len(table), 1))
    table["signal"] = 0.1 * table["signal"] + np.random.default_rng(2).normal(size=len(table))
    plain, careful = (
        client.train(program, table, progress=False, **aim).tested()[["x0", "x1", "x2"]].to_numpy()
        for aim in ({}, {"cvar": 0.8})
    )
    truth = table.to_numpy()[-len(plain) :, 1:]
    plain, careful = (np.sort(gain(truth, held)) for held in (plain, careful))
    assert careful.mean() < plain.mean()
    worst = len(truth) // 5
    assert 0.5 * plain[:worst].mean() < careful[:worst].mean()
    assert plain[:worst].mean() < 0


def test_what_has_no_right_form_is_refused_by_name(solvent, client, program):
    with pytest.raises(solvent.BadInput, match="the loss imle is for linear objectives"):
        client.train(program, market(), loss="imle")
    convex = solvent.Program(np.ones((1, 3)), quadratic=np.eye(3), maximize=True)
    with pytest.raises(solvent.BadInput, match="terms with 'x0' are not concave"):
        client.train(convex, market())
    with pytest.raises(solvent.BadInput, match=r"quadratic has shape \(2, 2\)"):
        solvent.Program(np.ones((1, 3)), quadratic=np.eye(2))


def test_the_portfolio_example_spreads_its_holdings_and_beats_equal_shares(site, tmp_path):
    script = ROOT / "examples/portfolio/portfolio.py"
    output = run(sys.executable, script, env=user_variables(site, tmp_path), cwd=tmp_path)
    ours, equal = (
        float(re.search(rf"{words} (-?\d+\.\d+)", output)[1])
        for words in ("the mean objective is", "Equal shares would have")
    )
    assert ours > equal + 0.1
    shares = ast.literal_eval(output.split("hold:")[1]).values()
    assert sum(shares) == pytest.approx(1, abs=0.005)
    assert 0 <= min(shares) <= max(shares) < 0.7
