"""The losses for a network of the user's own, and the regret of any forecast."""

import copy
import importlib
import pickle
import re
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import metrics_of
from python_client import WEIGHTS, best_choices, history, run, user_variables

from scripts.programs import ROOT

TABLE_OF_LOSSES = (
    (ROOT / "docs/reference/losses.md").read_text().split("| `--loss` |")[1].split("\n\n")[0]
)
NAMES = re.findall(r"^\| `([a-z-]+)`", TABLE_OF_LOSSES, re.M)


@pytest.fixture
def make_loss(solvent, client):
    return lambda *arguments, **options: importlib.import_module("solvent.torch").Loss(
        client, *arguments, **options
    )


def gradient_of(loss, guess, *arguments, **options):
    predicted = torch.tensor(guess, requires_grad=True)
    loss(predicted, *arguments, **options).sum().backward()
    return predicted.grad.numpy()


def guesses(samples):
    return np.random.default_rng(2).normal(8, 3, size=(samples, len(WEIGHTS)))


def test_the_manual_lists_the_losses_that_there_are(solvent, make_loss, knapsack):
    with pytest.raises(solvent.BadInput, match="unknown loss 'spo'") as caught:
        make_loss(knapsack(), "spo")
    assert sorted(str(caught.value).split("the losses are ")[1].split(", ")) == sorted(NAMES)


@pytest.fixture
def task(solvent, knapsack, name):
    """One that the loss takes."""
    if name != "exact-regret":
        return knapsack()
    squares = -4 * np.eye(len(WEIGHTS))
    return solvent.Program([WEIGHTS], row_upper=12, quadratic=squares, maximize=True)


@pytest.mark.parametrize("name", NAMES)
def test_every_loss_lowers_a_networks_regret(solvent, client, make_loss, task, name):
    features, costs = (torch.tensor(array) for array in history(48))
    torch.manual_seed(0)
    network, loss = torch.nn.Linear(3, len(WEIGHTS)).double(), make_loss(task, name)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.05)
    before = solvent.regret(client, task, 8 + network(features), costs).mean
    for _ in range(40):
        optimizer.zero_grad()
        loss(8 + network(features), costs).backward()
        optimizer.step()
    assert solvent.regret(client, task, 8 + network(features), costs).mean < before


def test_true_optima_are_kept_and_never_stale(make_loss, knapsack):
    (_, costs), guess = history(10), guesses(10)
    days = [f"day {i}" for i in range(10)]
    for ids in (None, torch.arange(10), days):
        loss = make_loss(knapsack(), "spo-plus", reduction="none")
        for solves, truth in ((20, costs), (30, costs), (50, costs[:, ::-1])):
            expected = 2 * (best_choices(2 * guess - truth) - best_choices(truth))
            assert (gradient_of(loss, guess, truth, ids=ids) == expected).all()
            assert loss.solves == solves
        expected = 2 * (best_choices(2 * guess - costs, 17) - best_choices(costs, 17))
        assert (
            gradient_of(loss, guess, costs, ids=ids, programs=[knapsack(17)] * 10) == expected
        ).all()


def test_a_cost_map_as_a_matrix_a_table_or_a_file(solvent, client, make_loss, tmp_path):
    fees = -np.arange(6.0)
    program = solvent.Program(
        WEIGHTS[None], row_upper=12, upper=1, integer=True, maximize=True, objective=fees
    )
    draws = np.random.default_rng(0)
    matrix, (truth, guess) = draws.uniform(0, 1, (6, 2)), draws.uniform(1, 9, (2, 20, 2))
    names = ["wood", "power"]
    rows = [(f"X{j}", names[k], matrix[j, k]) for j in range(6) for k in (1, 0)]
    table = pd.DataFrame(rows, columns=["variable", "cost", "multiplier"])
    table.to_csv(tmp_path / "map.csv", index=False, sep=";", encoding="utf-8-sig")

    def decide(costs):
        return best_choices(fees + costs @ matrix.T)

    lost = ((fees + truth @ matrix.T) * (decide(truth) - decide(guess))).sum(axis=1)
    assert lost.any()
    for cost_map in (matrix, table, tmp_path / "map.csv"):
        options = {"cost_map": cost_map, "cost_names": names, "known_costs": "keep"}
        loss = make_loss(program, "spo-plus", reduction="sum", **options)
        expected = 2 * (decide(2 * guess - truth) - decide(truth)) @ matrix
        assert gradient_of(loss, guess, truth) == pytest.approx(expected)
        assert solvent.regret(client, program, guess, truth, **options).values == pytest.approx(
            lost
        )
    with pytest.raises(solvent.BadInput, match="known_costs='keep'"):
        make_loss(program, "spo-plus", cost_map=matrix)
    with pytest.raises(solvent.BadInput, match=r"cost_map: row 0, column 'multiplier'.* NaN"):
        make_loss(program, "spo-plus", **options | {"cost_map": table.assign(multiplier=np.nan)})
    with pytest.raises(solvent.BadInput, match="give cost_names"):
        make_loss(program, "spo-plus", cost_map=table)


def test_noise_follows_the_seed_and_the_step_and_survives_a_copy(make_loss, knapsack):
    (_, costs), guess = history(10), guesses(10)
    first, same, other = (make_loss(knapsack(), "adaptive-imle", seed=s) for s in (1, 1, 2))
    with torch.no_grad():
        same(torch.tensor(guess), costs)
    gradients = [gradient_of(loss, guess, costs) for loss in (first, same, other)]
    assert (gradients[0] == gradients[1]).all()
    assert (gradients[0] != gradients[2]).any()
    twins = [first, copy.deepcopy(first), pickle.loads(pickle.dumps(first))]
    later = [gradient_of(loss, guess, costs) for loss in twins]
    assert all((gradient == later[0]).all() for gradient in later)
    assert (later[0] != gradients[0]).any()


def test_recorded_decisions_stand_in_for_costs(solvent, make_loss, knapsack):
    made, guess = best_choices(history(10)[1]), guesses(10)
    loss = make_loss(knapsack(), "perturbed-fenchel-young", noise=1e-6, reduction="sum")
    assert gradient_of(loss, guess, None, made) == pytest.approx(best_choices(guess) - made)
    with pytest.raises(solvent.BadInput, match="spo-plus needs true costs"):
        gradient_of(make_loss(knapsack(), "spo-plus"), guess, None, made)


def test_mistakes_are_named_and_the_loss_goes_on(solvent, client, make_loss, knapsack):
    (_, costs), guess = history(2), guesses(2)
    with pytest.raises(solvent.BadInput, match="spo-plus has no option draws"):
        make_loss(knapsack(), "spo-plus", draws=3)
    loss = make_loss(knapsack(), "spo-plus")
    expected = gradient_of(loss, guess, costs)
    for arguments, options, words in [
        ((guess * [[1], [np.nan]], costs), {}, "sample 1 of predicted is not finite"),
        ((guess * 1e60, costs), {}, "at most 1e50"),
        ((guess[:, :5], costs[:, :5]), {}, "5 costs, and the program has 6"),
        ((guess, costs), {"ids": [1]}, "one for each of the 2 samples"),
        ((guess, costs), {"programs": [knapsack(), knapsack(-1)]}, "sample 1 .* INFEASIBLE"),
    ]:
        with pytest.raises(solvent.BadInput, match=words):
            gradient_of(loss, *arguments, **options)
        assert (gradient_of(loss, guess, costs) == expected).all()
    assert loss(torch.tensor(guess).bfloat16(), costs).dtype == torch.bfloat16

    endless, truth, guess = solvent.Program([[1]], row_lower=1), [[1.0], [1.0]], [[1.0], [-1.0]]
    with pytest.warns(solvent.SolventWarning, match="1 solves of the loss were unbounded"):
        assert gradient_of(make_loss(endless, "spo-plus"), guess, truth)[1] < 0
    with pytest.warns(solvent.SolventWarning, match="1 solves of the loss were unbounded"):
        assert gradient_of(solvent.torch.SPOPlus(client, endless), guess, truth)[1] < 0
    with pytest.warns(solvent.SolventWarning, match="1 of 2 forecasts gave no decision"):
        scores = solvent.regret(client, endless, guess, truth)
    assert (scores.failed, scores.mean) == (1, 0)


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
def test_under_autocast_the_loss_is_float32(make_loss, knapsack, half):
    features, costs = history(4)
    network, loss = torch.nn.Linear(3, len(WEIGHTS)), make_loss(knapsack())
    with torch.autocast("cpu", dtype=half):
        predicted = network(torch.tensor(features).float())
        value = loss(predicted, costs * 3e4)
    assert (predicted.dtype, value.dtype) == (half, torch.float32)
    assert value.item() == pytest.approx(loss(predicted.double(), costs * 3e4).item())
    assert loss(predicted.half(), costs * 3e4).item() == pytest.approx(value.item())
    value.backward()
    assert network.bias.grad.isfinite().all()
    assert network.bias.grad.any()


@pytest.mark.parametrize("name", NAMES)
def test_a_second_derivative_is_right_or_an_error(make_loss, task, name):
    (_, costs), guess = history(2), torch.tensor(guesses(2), requires_grad=True)
    loss = make_loss(task, name)
    if name == "spo-plus":
        assert torch.autograd.gradgradcheck(lambda q: loss(q * q / 8, costs), guess)
    else:
        with pytest.raises(NotImplementedError, match=f"'{name}' has no second derivative"):
            torch.autograd.functional.hessian(lambda q: loss(q, costs), guess)
    # A first derivative that is taken by way of a second needs none of the loss.
    twins = [make_loss(task, name) for _ in range(2)]
    _, slope = torch.autograd.functional.jvp(lambda q: twins[0](q, costs), guess, guess.detach())
    assert slope == pytest.approx((gradient_of(twins[1], guesses(2), costs) * guesses(2)).sum())


def test_a_loss_outlasts_a_restart_of_the_trainer(solvent, cluster, knapsack):
    (_, costs), guess = history(10), guesses(10)
    first = cluster.trainer([])
    client = solvent.Client(first.address)
    loss = importlib.import_module("solvent.torch").Loss(client, knapsack(), "spo-plus")
    expected = gradient_of(loss, guess, costs)
    first.kill()
    cluster.trainer([], listen=first.address)
    assert (gradient_of(loss, guess, costs) == expected).all()


def test_regret_of_frames_and_the_scorer(solvent, client, knapsack):
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import GridSearchCV

    (features, costs), guess = history(60), guesses(60)
    best = (costs * best_choices(costs)).sum(axis=1)
    lost = best - (costs * best_choices(guess)).sum(axis=1)
    truth, forecast = (pd.DataFrame(c, columns=knapsack().variable_names) for c in (costs, guess))
    scores = solvent.regret(
        client, knapsack(), forecast.iloc[:, ::-1], truth.iloc[:, [1, 0, 2, 3, 5, 4]]
    )
    assert scores.values == pytest.approx(lost)
    assert (scores.mean, scores.total) == pytest.approx((lost.mean(), lost.sum() / best.sum()))

    scorer = solvent.regret_scorer(client, knapsack())
    search = GridSearchCV(
        Ridge(), {"alpha": [1e6, 1e-6]}, scoring=scorer, cv=3, error_score="raise"
    )
    search.fit(features, truth.iloc[:, ::-1])
    assert (search.best_params_, search.best_score_) == ({"alpha": 1e-6}, 0)
    assert search.cv_results_["mean_test_score"][0] < 0
    assert pickle.loads(pickle.dumps(scorer))(search, features, truth.iloc[:, ::-1]) == 0


def test_the_terrain_example_learns_through_a_worker(site, cluster):
    worker = cluster.worker("--metrics", "127.0.0.1:0")
    command = [sys.executable, ROOT / "examples/terrain/terrain.py", "--workers", worker.address]
    output = run(*command, "--epochs", 4, env=user_variables(site, cluster.folder))
    blind, *_, last = map(float, re.findall(r"([\d.]+)% more", output))
    assert last < blind / 10
    metrics = metrics_of(worker)
    solved = sum(count for name, count in metrics.items() if "solvent_solves_total" in name)
    assert solved >= int(output.split()[-2]) == 320 * (4 + 1)
