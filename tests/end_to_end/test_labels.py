"""Flags and columns of rare or many labels, as a user meets them."""

import json
import random

import pytest

from scripts.programs import ROOT, solvent_json

FIXTURES = ROOT / "tests/fixtures"
TABLES = FIXTURES / "faults/tables"
PICK = TABLES / "rare-labels/m.lp"


def regret(*flags):
    return solvent_json("train", "--method", "mse", *flags)["absolute_regret"]


@pytest.mark.parametrize("table", ["rare.csv", "rare3.csv"])
def test_an_irrelevant_column_of_rare_labels_does_no_harm(table):
    assert regret("--model", PICK, "--data", TABLES / "rare-labels" / table) < 0.03


def test_a_column_of_x_and_blanks_decides_the_holiday(tmp_path):
    case, run = TABLES / "blank-flag", tmp_path / "run"
    assert regret("--model", case / "plan.lp", "--data", case / "x.csv", "--out", run) == 0
    decisions = solvent_json("predict", run, "--data", case / "tomorrow.csv")["decisions"]
    chosen = [max(one["values"], key=one["values"].get) for one in decisions]
    assert chosen == ["south", "north"]


def test_a_model_of_format_3_reads_flags_and_labels_as_it_did():
    released = FIXTURES / "model-3"
    decisions = solvent_json("predict", released, "--data", released / "tomorrow.csv")["decisions"]
    expected = json.loads((released / "costs.json").read_text())
    assert [one["costs"] for one in decisions] == [pytest.approx(one) for one in expected]


def shops(is_long):
    """Each of 300 shops has its own best choice, and nothing else tells which."""
    draws = random.Random(0)
    lines = ["sample,variable,shop,cost" if is_long else "sample,shop,a,b,c"]
    for sample in range(1500):
        shop = sample % 300
        costs = [f"{draws.gauss(5 + 2 * (k == shop % 3), 0.3):.3f}" for k in range(3)]
        if is_long:
            lines += [f"{sample},{'abc'[k]},s{shop},{costs[k]}" for k in range(3)]
        else:
            lines.append(f"{sample},s{shop},{','.join(costs)}")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("is_long", [False, True])
def test_many_labels_are_learned_and_their_samples_are_recognized(cluster, is_long):
    table, run = cluster.write("history.csv", shops(is_long)), cluster.folder / "run"
    flags = ["--model", PICK, "--data", table, "--categorical", "shop", "--out", run]
    assert regret(*flags) < 0.02

    wide = "sample,shop\n1,S3\n2,s4\n"
    rows = "".join(f"{i},{name},S{i + 2}\n" for i in (1, 2) for name in "cba")
    tomorrow = cluster.write("tomorrow.csv", "sample,variable,shop\n" + rows if is_long else wide)
    decisions = solvent_json("predict", run, "--data", tomorrow)["decisions"]
    assert [max(one["values"], key=one["values"].get) for one in decisions] == ["a", "b"]
    assert solvent_json("evaluate", run, "--data", table)["trained_on"]["samples"] == 1350
