"""Writes plan.lp and sales.csv, for a made-up depot.

An order arrives the next morning, and what is not sold keeps at a small cost. Demand peaks on
Fridays and Saturdays, when it is more than the truck can bring, so the depot has to stock up early.
"""

import datetime
import math
import random
from pathlib import Path

FOLDER = Path(__file__).parent
# Each product's price and usual demand. It costs 40% of that price to buy, and 3% a night to keep.
PRODUCTS = {f"p{i:02}": (1 + 7 * i % 9, 15 + 37 * i % 90) for i in range(40)}
WEEKDAYS = (0.7, 0.7, 0.8, 0.9, 1.4, 1.7, 0.8)
TRUCK = 3100
DAYS = 600


def plan() -> str:
    lines = ["Maximize", " profit:"]
    for name, (price, _) in PRODUCTS.items():
        lines.append(
            f"  + {price} sold_{name} - {0.4 * price:g} order_{name} - {0.03 * price:g} left_{name}"
        )
    lines += ["Subject To", " truck:", *(f"  + order_{name}" for name in PRODUCTS), f"  <= {TRUCK}"]
    for name, (_, usual) in PRODUCTS.items():
        lines.append(f" demand_{name}: sold_{name} <= {usual}")
        lines.append(f" stock_{name}: sold_{name} + left_{name} = {usual}")
        lines.append(f" tomorrow_{name}: next_{name} - left_{name} - order_{name} = 0")
    return "\n".join([*lines, "End", ""])


def sales() -> str:
    draws = random.Random(0)
    lines = ["date,product,demand"]
    for day in range(DAYS):
        date = datetime.date(2025, 1, 1) + datetime.timedelta(days=day)
        season = 1 + 0.15 * math.sin(2 * math.pi * day / 365)
        for name, (_, usual) in PRODUCTS.items():
            demand = usual * season * WEEKDAYS[date.weekday()] * math.exp(draws.gauss(0, 0.3))
            lines.append(f"{date},{name},{demand:.0f}")
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    (FOLDER / "plan.lp").write_text(plan())
    (FOLDER / "sales.csv").write_text(sales())
