"""Makes up the tutorial's days. Writes them here with a row a day and route, and again wide."""

import csv
import datetime
import math
import random
from collections.abc import Iterator

MILLS = ["north", "river", "valley", "coast"]
DEMANDS = {"centre": 30, "harbour": 22, "airport": 16}
WEATHER = ["dry", "rain", "storm"]
PRICES = [f"trucks[{mill},{bakery}]" for mill in MILLS for bakery in DEMANDS]
FIRST_DAY = datetime.date(2025, 1, 1)

Day = dict[str, object]


def days(count: int) -> Iterator[Day]:
    draws = random.Random(0)
    # Each route's usual price, and how wheat, diesel and the weather move it.
    routes = {
        name: [draws.uniform(380, 460), *(draws.uniform(0, most) for most in (0.3, 0.2, 0.25))]
        for name in PRICES
    }
    wheat = diesel = 0.0
    # The planners expect each route to cost what it did the day before.
    yesterday = {name: round(route[0]) for name, route in routes.items()}
    for number in range(count):
        date = FIRST_DAY + datetime.timedelta(number)
        wheat, diesel = (0.7 * level + draws.gauss(0, 0.7) for level in (wheat, diesel))
        weather = draws.choices(range(len(WEATHER)), [6, 3, 1])[0]
        prices = {}
        for name, (usual, by_wheat, by_diesel, by_weather) in routes.items():
            change = by_wheat * wheat + by_diesel * diesel + by_weather * weather
            prices[name] = round(usual * math.exp(change + draws.gauss(0, 0.05)))
        day: Day = {
            "date": date,
            "wheat": round(220 + 15 * wheat),
            "diesel": round(1.6 + 0.1 * diesel, 2),
            "weather": WEATHER[weather],
        }
        busy = 1.25 if date.weekday() >= 5 else 1
        for bakery, usual in DEMANDS.items():
            day[f"rhs:demand[{bakery}]"] = round(usual * busy * draws.uniform(0.8, 1.2), 1)
        yield day | prices | {f"forecast:{name}": price for name, price in yesterday.items()}
        yesterday = prices


def by_route(some: list[Day]) -> list[Day]:
    """A day's features, and each bakery's demand, are repeated on all their rows."""
    return [
        {"date": day["date"], "mill": mill, "bakery": bakery}
        | {name: day[name] for name in ("wheat", "diesel", "weather")}
        | {
            "demand": day[f"rhs:demand[{bakery}]"],
            "price": day[f"trucks[{mill},{bakery}]"],
            "forecast:price": day[f"forecast:trucks[{mill},{bakery}]"],
        }
        for day in some
        for mill in MILLS
        for bakery in DEMANDS
    ]


def write(path: str, rows: list[Day], columns: list[str]) -> None:
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    *past, tomorrow = days(365 + 31 + 1)
    write("history.csv", past[:365], list(tomorrow))
    write("last_month.csv", past[365:], list(tomorrow))
    write("tomorrow.csv", [tomorrow], [name for name in tomorrow if "trucks" not in name])
    columns = list(by_route([tomorrow])[0])
    write("routes.csv", by_route(past[:365]), columns)
    write("routes_last_month.csv", by_route(past[365:]), columns)
    write("routes_tomorrow.csv", by_route([tomorrow]), [c for c in columns if c != "price"])
