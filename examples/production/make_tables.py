"""Makes up the production plan's days: 365, or as many as the argument says.

Writes history.csv, last_month.csv and tomorrow.csv here.
"""

import datetime
import sys

import numpy as np
import pandas as pd

WEEKS = [f"week{n}" for n in range(1, 13)]
PRICES = [f"price[material{n},{week}]" for n in range(1, 26) for week in WEEKS]
DEMANDS = [f"rhs:demand[product{n},{week}]" for n in range(1, 41) for week in WEEKS]
MARKETS = ["oil", "metals", "freight"]


def days(count: int) -> pd.DataFrame:
    draws = np.random.default_rng(0)
    usual = draws.uniform(8, 12, len(PRICES))
    slopes = draws.normal(0, 0.15, (len(MARKETS), len(PRICES)))
    markets = draws.normal(size=(count, len(MARKETS)))
    prices = usual * np.exp(markets @ slopes + draws.normal(0, 0.05, (count, len(PRICES))))
    demands = draws.integers(30, 70, (count, len(DEMANDS)))
    return pd.DataFrame(
        np.hstack([markets, demands, prices]).round(2),
        index=pd.date_range(datetime.date(2025, 1, 1), periods=count, name="date"),
        columns=MARKETS + DEMANDS + PRICES,
    )


if __name__ == "__main__":
    known = int(sys.argv[1]) if len(sys.argv) > 1 else 365
    table = days(known + known // 12 + 1)
    table[:known].to_csv("history.csv")
    table[known:-1].to_csv("last_month.csv")
    table[-1:].drop(columns=PRICES).to_csv("tomorrow.csv")
