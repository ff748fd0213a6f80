"""The choice of losses, and the examples that came with it."""

import re

import pytest

from scripts.programs import ROOT, solvent, solvent_json


def decision_focused_losses():
    done = solvent("train", "examples/knapsack.txtpb", "--loss", "huber")
    assert done.returncode == 2
    names = done.stderr.split("the losses are ")[1].strip().split(", ")
    # test_quadratic.py has the exact regret, which takes no linear task.
    return [name for name in names if name not in ("mse", "exact-regret")]


def test_all_differ_and_beat_least_squares_but_for_the_pointwise_loss():
    flags = ["--recipe", "linear", "--method", "implicit", "--epochs", 30]
    results = {
        name: solvent_json("train", "examples/knapsack.txtpb", *flags, "--loss", name)
        for name in decision_focused_losses()
    }
    assert len({result["weights_sha256"] for result in results.values()}) == 15
    baseline = results["spo-plus"]["baselines"]["least_squares"]["generalization_regret"]
    losing = [name for name, one in results.items() if one["generalization_regret"] >= baseline]
    # This loss fits whole solutions' objectives, which says little about each item's value.
    assert losing == ["rank-pointwise"]


def test_the_manual_and_the_sweep_have_every_loss():
    manual = (ROOT / "docs/reference/losses.md").read_text()
    swept = re.findall(r'loss: "(.*?)"', (ROOT / "examples/sweeps/losses.txtpb").read_text())
    for name in decision_focused_losses():
        assert f"| `{name}` |" in manual
        assert name in swept


def test_an_option_out_of_range_is_refused_by_name(cluster):
    job = 'cost_prediction { grid {} loss: "imle" loss_options { draws: 0 } }'
    done = solvent("train", cluster.write("job.txtpb", job))
    assert done.returncode == 2
    assert "loss_options: draws is 0" in done.stderr


@pytest.mark.parametrize("example", ["multi_knapsack", "matching", "tour"])
def test_training_lowers_the_examples_regret(cluster, example):
    text = (ROOT / f"examples/{example}.txtpb").read_text()
    few_tasks = text.replace("synthetic {", "evaluation { test_tasks: 3 } synthetic {")
    job = [cluster.write("job.txtpb", few_tasks), "--recipe", "linear", "--method", "implicit"]
    short, longer = (solvent_json("train", *job, "--epochs", epochs) for epochs in (1, 10))
    assert longer["generalization_regret"] < short["generalization_regret"] / 2
