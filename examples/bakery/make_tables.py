"""Makes up the bakery's days: 500, or as many as the argument says.

Writes history.csv and tomorrow.csv here.
"""

import csv
import datetime
import math
import random
import sys

from plan import PRODUCTS, USUAL_OVEN_MINUTES

draws = random.Random(0)


def day(date: datetime.date) -> dict[str, object]:
    rain_chance, market_day = round(draws.random(), 2), draws.random() < 0.2
    row = {
        "date": date,
        "rain_chance": rain_chance,
        "market_day": int(market_day),
        "rhs:oven": draws.choice([USUAL_OVEN_MINUTES] * 4 + [600]),
    }
    expected = (1.25 if date.weekday() >= 5 else 1) * (1.2 if market_day else 1)
    # The crowd moves all the demands together, and is hardest to foresee when it may rain.
    crowd = expected * math.exp(draws.gauss(-0.3 * rain_chance, 0.08 + 0.25 * rain_chance))
    for name, product in PRODUCTS.items():
        row[f"rhs:demand_{name}"] = round(product.usual_demand * crowd * draws.gauss(1, 0.1))
    return row


def write(path: str, rows: list[dict[str, object]]) -> None:
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    dates = [datetime.date(2025, 1, 1) + datetime.timedelta(n) for n in range(count + 1)]
    *history, tomorrow = map(day, dates)
    write("history.csv", history)
    write("tomorrow.csv", [{key: cell for key, cell in tomorrow.items() if "demand" not in key}])
