"""Writes the scheduling example: plan.lp, prices.csv and history.csv, beside this script.

A workshop runs each of its jobs once a day, within the limit of its power connection, and pays the
hourly price of electricity. All numbers are made up.

A day's level of prices follows fuel, which the table does not show. It moves with the seasons, as
demand and wind do. A regression therefore credits those features with what fuel did, and gets the
shape of the day wrong. The level changes no schedule, so a model does better to ignore it, as one
that is trained for decisions does, or one that sees each hour against its day.
"""

import math
import random
from pathlib import Path

HOURS = 24
JOBS = 6
LIMIT_KW = 100
DAYS = 500
FOLDER = Path(__file__).parent


def write_plan(draws: random.Random) -> None:
    rows: list[str] = []
    loads: dict[int, list[str]] = {}
    variables: list[str] = []
    prices = ["variable,cost,multiplier"]
    for job in range(JOBS):
        length = draws.randint(2, 6)
        kw = draws.randint(20, 65)
        earliest = draws.randint(0, 5)
        starts = []
        for start in range(earliest, HOURS - length + 1):
            name = f"start_{job}_{start}"
            starts.append(name)
            for hour in range(start, start + length):
                loads.setdefault(hour, []).append(f"{kw} {name}")
                prices.append(f"{name},hour{hour:02},{kw / 1000}")
        rows.append(f" once_{job}: " + " + ".join(starts) + " = 1")
        variables += starts
    for hour, terms in sorted(loads.items()):
        rows.append(f" power_{hour}: " + " + ".join(terms) + f" <= {LIMIT_KW}")
    text = ["Minimize", " cost: 0 " + variables[0], "Subject To", *rows, "Binaries"]
    text += [f" {name}" for name in variables] + ["End"]
    (FOLDER / "plan.lp").write_text("\n".join(text) + "\n")
    (FOLDER / "prices.csv").write_text("\n".join(prices) + "\n")


def write_history(draws: random.Random) -> None:
    lines = ["sample,variable,demand,wind,solar,cost"]
    for day in range(DAYS):
        winter = math.cos(2 * math.pi * day / 120)
        fuel = 110 + 45 * winter + draws.gauss(0, 15)
        breeze = draws.gauss(0, 3)
        sunshine = draws.uniform(2, 14)
        for hour in range(HOURS):
            breeze = 0.85 * breeze + draws.gauss(0, 2)
            wind = max(0.0, 16 + 7 * winter + breeze)
            solar = sunshine * max(0.0, math.sin(math.pi * (hour - 6) / 12))
            demand = 50 + 3 * winter + 5 * math.sin(math.pi * (hour - 8) / 12) + draws.gauss(0, 2)
            price = fuel + 2.5 * (demand - wind - solar - 30) + draws.gauss(0, 5)
            lines.append(f"{day},hour{hour:02},{demand:.1f},{wind:.1f},{solar:.1f},{price:.1f}")
    (FOLDER / "history.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    write_plan(random.Random(0))
    write_history(random.Random(1))
