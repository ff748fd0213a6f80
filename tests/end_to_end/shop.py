"""A shop's daily history, with prices to predict or with demands."""

import datetime

import numpy as np
import pandas as pd

from scripts.programs import solvent_json

ITEMS = [f"item_{i}" for i in range(4)]
# It buys the two cheapest items.
PICK = f"Minimize\n{' + '.join(ITEMS)}\nSubject To\ntake: {' + '.join(ITEMS)} = 2\nBounds\n"
PICK += "".join(f"{item} <= 1\n" for item in ITEMS) + "End\n"
UNCERTAIN = ["--uncertain", "rhs:demand_*", "--recourse", "short_*"]
AVERAGE_ALONE = ["--method", "mse", "--no-test"]


def dates(count, first):
    start = datetime.date(2024, 1, 1) + datetime.timedelta(first)
    return [str(start + datetime.timedelta(day)) for day in range(count)]


def prices(count, first=0, seed=0, wind_effect=1):
    """They depend on the wind and the load, and not on six meters."""
    draws = np.random.default_rng([seed, first])
    table = pd.DataFrame({"date": dates(count, first)})
    table["wind"], table["load"] = draws.uniform(0, 10, count), draws.uniform(200, 300, count)
    for meter in "abcdef":
        table[f"meter_{meter}"] = draws.normal(20, 3, count)
    for item, by_wind, by_load in zip(ITEMS, (2, -2, 1, -1), (0.1, 0.1, -0.1, -0.1), strict=True):
        table[item] = 50 + wind_effect * by_wind * (table["wind"] - 5)
        table[item] += by_load * (table["load"] - 250) + draws.normal(0, 2, count)
    table["rhs:take"] = 2
    return table.round(3)


def bakery(stores):
    """A loaf costs 1, and a lost sale 4. The file's demands are placeholders."""
    objective = " + ".join(f"bake_{store} + 4 short_{store}" for store in stores)
    rows = "".join(f"demand_{s}: bake_{s} + short_{s} >= 77\n" for s in stores)
    return f"Minimize\n{objective}\nSubject To\n{rows}End\n"


def demands(count, first=0, stores="ab"):
    draws = np.random.default_rng(first)
    table = pd.DataFrame({"date": dates(count, first), "heat": draws.uniform(0, 10, count)})
    for store in stores:
        table[f"rhs:demand_{store}"] = 100 + 3 * table["heat"] + draws.normal(0, 5, count)
    return table.round(2)


def by_store(table):
    rows = table.melt(["date", "heat"], var_name="store", value_name="demand")
    return rows.assign(store=rows["store"].str.removeprefix("rhs:demand_"))


def data(cluster, table, name="new.csv", flag="--data"):
    return [flag, cluster.write(name, table.to_csv(index=False))]


def train(cluster, program, table, *flags):
    """Returns the model's folder."""
    files = ["--model", cluster.write("plan.lp", program), *data(cluster, table, "history.csv")]
    solvent_json("train", *files, *flags, "--out", cluster.folder / "live")
    return cluster.folder / "live"
