"""Tables with a row for each time and series, as a user meets them."""

import json
import random
from types import SimpleNamespace

import pandas as pd
import pytest

from scripts.programs import Cluster, solvent_json
from scripts.programs import solvent as run

USUAL = {"north": 20, "river": 50, "coast": 80}
BIND = {"demand": "rhs:demand_{shop}"}
FLAGS = ["--bind", "demand=rhs:demand_{shop}", "--uncertain", "rhs:demand_*"]
FLAGS += ["--recourse", "sold_*", "--lags", "1,7", "--epochs", 1]


def bakery(shops):
    """Its placeholders of 500 would show in any plan that kept them."""
    profit = " ".join(f"+ 2 sold_{shop} - bake_{shop}" for shop in shops)
    rows = [f"demand_{shop}: sold_{shop} <= 500" for shop in shops]
    rows += [f"stock_{shop}: sold_{shop} - bake_{shop} <= 0" for shop in shops]
    return "\n".join(["max", profit, "st", *rows, "end"])


def sales(days, usual=USUAL):
    """A shop's own offer doubles its demand."""
    draws, rows = random.Random(0), []
    for date in pd.date_range("2025-01-01", periods=days).strftime("%Y-%m-%d"):
        for shop, level in usual.items():
            offer = int(draws.random() < 0.3)
            rows.append((date, shop, offer, round(level * (1 + offer) * draws.uniform(0.95, 1.05))))
    return pd.DataFrame(rows, columns=["date", "shop", "offer", "demand"])


def saved(cluster, name, frame):
    return cluster.write(name, frame.to_csv(index=False))


def files(cluster, frame):
    model = cluster.write("bake.lp", bakery(USUAL))
    return ["--model", model, "--data", saved(cluster, "sales.csv", frame)]


@pytest.fixture(scope="module")
def trained():
    """The coast opens on the 31st day, and two values are lost, one of them in the test."""
    with Cluster() as cluster:
        frame, folder = sales(150), cluster.folder / "run"
        frame = frame[(frame.shop != "coast") | (frame.date > "2025-01-30")].drop(index=201)
        frame.loc[435, "demand"] = None
        result = solvent_json("train", *files(cluster, frame), *FLAGS, "--out", folder)
        yield SimpleNamespace(frame=frame, folder=folder, result=result)


def plan_for(cluster, trained, offers, history, *flags):
    rows = [("2025-05-31", shop, offer) for shop, offer in offers.items()]
    data = saved(cluster, "next.csv", pd.DataFrame(rows, columns=["date", "shop", "offer"]))
    recent = saved(cluster, "recent.csv", history[["date", "shop", "demand"]])
    out = cluster.folder / "plan.csv"
    done = run("predict", trained.folder, "--data", data, "--history", recent, "--out", out, *flags)
    assert done.returncode == 0, done.stderr
    plan = pd.read_csv(out).set_index("variable").value
    return plan.filter(like="bake_").to_dict(), done.stdout + done.stderr


def test_a_missing_outcome_leaves_only_its_day_unscored(trained):
    notes = " ".join(trained.result["notes"])
    assert "2 of 150 samples unscored" in notes
    assert "14 test samples" in notes
    mean = trained.result["baselines"]["mean"]["absolute_regret"]
    assert trained.result["absolute_regret"] < mean / 3


def test_each_series_follows_its_own_features(cluster, trained):
    plan, _ = plan_for(cluster, trained, {"north": 1, "river": 0, "coast": 1}, trained.frame)
    assert plan == pytest.approx({"bake_north": 40, "bake_river": 50, "bake_coast": 160}, rel=0.15)


def test_a_series_that_has_ended_gets_nothing(cluster, trained):
    plan, said = plan_for(cluster, trained, {"north": 0, "coast": 0}, trained.frame)
    assert plan == pytest.approx({"bake_north": 20, "bake_river": 0, "bake_coast": 80}, rel=0.15)
    assert "rhs:demand_river" in said


def test_a_new_series_is_planned_at_its_own_level(cluster, trained):
    history = pd.concat([trained.frame, sales(150, {"hill": 200}).tail(30)])
    model = cluster.write("more.lp", bakery(["hill", *USUAL]))
    offers = dict.fromkeys(["hill", *USUAL], 0)
    plan, _ = plan_for(cluster, trained, offers, history, "--model", model)
    assert plan["bake_hill"] == pytest.approx(200, rel=0.25)
    del offers["hill"], plan["bake_hill"]
    assert plan == pytest.approx(plan_for(cluster, trained, offers, history)[0], rel=1e-4)


def test_shuffled_rows_give_the_same_weights_from_python(client, cluster, trained):
    model = client.train(
        cluster.write("bake.lp", bakery(USUAL)),
        trained.frame.sample(frac=1, random_state=1),
        bind=BIND,
        uncertain="rhs:demand_*",
        recourse="sold_*",
        lags=[1, 7],
        epochs=1,
    )
    assert model.result.weights_sha256 == trained.result["weights_sha256"]


def test_later_commands_take_the_same_layout(cluster, trained):
    longer = sales(180)
    recent = saved(cluster, "recent.csv", trained.frame)
    june = saved(cluster, "june.csv", longer[longer.date > "2025-05-30"])
    scored = solvent_json("evaluate", trained.folder, "--data", june, "--history", recent)
    assert scored["samples"] == 30
    again = ["--start-from", trained.folder, "--epochs", 1]
    assert solvent_json("train", *files(cluster, longer), *again)["absolute_regret"] < 15
    periods = solvent_json("backtest", *files(cluster, trained.frame), *FLAGS, "--folds", 2)
    # The later 75 days are cut into 38 and 37, of which one lacks a value.
    assert [fold["test_samples"] for fold in periods["folds"]] == [38, 36]


def test_a_job_file_binds_prices_of_which_one_starts_late(cluster):
    """Were its price taken as 0 before it starts, the coast would always be bought from."""
    frame = sales(60).rename(columns={"demand": "price"})
    frame = frame[(frame.shop != "coast") | (frame.date > "2025-02-26")]
    job = {
        "models": {
            "files": [
                {"name": "buy.lp", "text": "min\n 0 north\nst\n north + river + coast = 1\nend"}
            ]
        },
        "table": {"name": "prices.csv", "text": frame.to_csv(index=False)},
        "table_options": {"bindings": [{"column": "price", "name_template": "{shop}"}]},
        "training": {"epochs": 1},
    }
    result = solvent_json("train", cluster.write("job.json", json.dumps({"cost_prediction": job})))
    cheapest = frame.groupby("date").price.min().tail(6).mean()
    assert result["mean_objective"] == pytest.approx(cheapest)


def test_a_table_without_a_binding_is_offered_one(cluster):
    frame = sales(30).rename(columns={"shop": "unique_id", "date": "ds", "demand": "y"})
    model = cluster.write("pick.lp", "min\n 0 north\nst\n north + river + coast = 1\nend")
    data = saved(cluster, "y.csv", frame[["unique_id", "ds", "y"]])
    said = run("train", "--model", model, "--data", data).stderr
    assert "--bind 'y={unique_id}'" in said
    assert "'sample', 'variable' and 'cost'" in said


def test_quarter_hours_do_not_pass_for_a_wide_table_s_hours(cluster):
    draws = random.Random(0)
    quarters = pd.DataFrame([[draws.random() for _ in range(9)] for _ in range(30)])
    quarters.columns = ["sun", *(f"price_{i}" for i in range(8))]
    flags = ["--model", cluster.write("two.lp", "min\n 0 a\nst\n a + b = 1\nend"), "--dry-run"]
    flags += ["--cost-map", cluster.write("map.csv", "variable,cost\na,price_0\nb,price_1\n")]
    done = run("train", *flags, "--data", saved(cluster, "q.csv", quarters))
    assert "finer resolution" in done.stdout + done.stderr
    quarters.iloc[:20, 3:] = None
    done = run("train", *flags, "--data", saved(cluster, "q.csv", quarters))
    assert done.returncode != 0
    assert "from line 22 on" in done.stderr
