"""One model across series, and trends, as a user meets them."""

import random

import pandas as pd
import pytest

from scripts.programs import ROOT, solvent_json

SIZES = {f"shop{i}": 20 + 10 * i for i in range(8)}
FLAGS = ["--uncertain", "rhs:demand_*", "--recourse", "sold_*", "--method", "mse"]
DAYS = pd.date_range("2025-01-01", periods=90).strftime("%Y-%m-%d")


def model_file(cluster):
    profit = " ".join(f"+ 2 sold_{shop} - bake_{shop}" for shop in SIZES)
    rows = [f"demand_{shop}: sold_{shop} <= 100" for shop in SIZES]
    rows += [f"stock_{shop}: sold_{shop} - bake_{shop} <= 0" for shop in SIZES]
    return cluster.write("bake.lp", "\n".join(["max", profit, "st", *rows, "end"]))


def share_across_series(result):
    return sum(one["weight"] for one in result["candidates"] if "across series" in one["name"])


def test_a_growing_demand_is_ordered_at_tomorrow_s_size(cluster):
    """Demand is 50 + the day, with noise of 4, and tomorrow is day 200."""
    case, folder = ROOT / "tests/fixtures/faults/time/trend-demand", cluster.folder / "run"
    files = ["--model", case / "plan.lp", "--data", case / "history.csv", "--out", folder]
    solvent_json("train", *files, "--uncertain", "rhs:demand", "--recourse", "sold", "--no-test")
    (decision,) = solvent_json("predict", folder, "--data", case / "tomorrow.csv")["decisions"]
    assert decision["values"]["order"] == pytest.approx(252, abs=3)


def test_a_wide_table_s_shops_learn_a_rare_offer_from_each_other(cluster):
    """An offer triples a demand. Each shop has one, of four days, and the last shop's is tested."""
    draws, rows = random.Random(0), []
    for number, date in enumerate(DAYS):
        row = {"date": date}
        for place, (shop, size) in enumerate(SIZES.items()):
            offer = 0 <= number - 12 - 10 * place < 4
            row[f"offer_{shop}"] = int(offer)
            row[f"rhs:demand_{shop}"] = round(size * (1 + 2 * offer) * draws.uniform(0.9, 1.1), 1)
        rows.append(row)
    table = cluster.write("wide.csv", pd.DataFrame(rows).to_csv(index=False))
    result = solvent_json("train", "--model", model_file(cluster), "--data", table, *FLAGS)
    assert share_across_series(result) > 0.5
    baselines = (result["baselines"][name] for name in ("ridge", "boosted_trees"))
    assert result["absolute_regret"] < 0.6 * min(one["absolute_regret"] for one in baselines)


def test_series_of_mostly_zeros_are_forecast_on_their_open_days(cluster):
    """Every other shop sells only on Saturdays."""
    draws, rows = random.Random(0), []
    for date in DAYS:
        for number, (shop, size) in enumerate(SIZES.items()):
            is_open = number % 2 == 0 or pd.Timestamp(date).day_name() == "Saturday"
            rows.append((date, shop, round(is_open * size * draws.uniform(0.9, 1.1), 1)))
    frame = pd.DataFrame(rows, columns=["date", "shop", "demand"])
    files = [
        "--model",
        model_file(cluster),
        "--data",
        cluster.write("s.csv", frame.to_csv(index=False)),
    ]
    flags = ["--bind", "demand=rhs:demand_{shop}", "--lags", "1,7", *FLAGS]
    result = solvent_json("train", *files, *flags)
    assert result["mean_objective"] > 0.85 * result["mean_optimum"]
