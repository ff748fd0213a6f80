"""A small trading problem, in which doing nothing is often best."""

import csv
import io
import itertools
import random

FEE = 2
COST_MAP = """variable,cost,multiplier
buy_early,early,-1
sell_early,early,1
buy_late,late,-1
sell_late,late,1
"""
VARIABLES = ("buy_early", "sell_early", "buy_late", "sell_late")


def program(objective=f"- {FEE} sold", stock=0):
    """One unit can be bought and sold at each of two prices. Each sale costs a fee."""
    bounds = "".join(f"{name} <= 1\n" for name in VARIABLES)
    return (
        f"Maximize\n{objective}\nSubject To\n"
        f"stock: sell_early + sell_late - buy_early - buy_late <= {stock}\n"
        f"count: sold - sell_early - sell_late = 0\nBounds\n{bounds}End\n"
    )


FEE_ON_SALES = f"- {FEE} sell_early - {FEE} sell_late"


def days(count, seed=0):
    draws = random.Random(seed)
    rows = []
    for day in range(count):
        load, wind = draws.uniform(200, 300), draws.uniform(0, 1)
        rows.append(
            {
                "sample": f"day {day}",
                "load": load,
                "wind": wind,
                "rhs:stock": int(day % 4 == 0),
                "early": load / 25 + draws.gauss(0, 1.5),
                "late": 14 - 8 * wind + draws.gauss(0, 1.5),
            }
        )
    return rows


def without(rows, *columns):
    return [{name: row[name] for name in row if name not in columns} for row in rows]


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0], lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def earned(row, values):
    return sum(
        (row[time] - FEE) * values[f"sell_{time}"] - row[time] * values[f"buy_{time}"]
        for time in ("early", "late")
    )


def best(row):
    plans = (dict(zip(VARIABLES, p, strict=True)) for p in itertools.product((0, 1), repeat=4))
    return max(
        earned(row, p)
        for p in plans
        if p["sell_early"] + p["sell_late"] - p["buy_early"] - p["buy_late"] <= row["rhs:stock"]
    )


def job_flags(cluster, rows=None, text=None):
    return [
        *("--model", cluster.write("trade.lp", text or program())),
        *("--cost-map", cluster.write("map.csv", COST_MAP)),
        *("--data", cluster.write("history.csv", table(rows or days(200)))),
    ]
