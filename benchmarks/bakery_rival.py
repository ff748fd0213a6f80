"""What a planner would write for the bakery: one LightGBM model for all series, and scenarios."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import highspy
import lightgbm
import numpy as np
import pandas as pd

HELD_OUT_DAYS = 180
FLOOR = 5


@dataclass
class Bakery:
    """The numbers of `bake.lp`, with one for each series."""

    prices: Any
    costs: Any
    oven_uses: Any
    oven: float

    @staticmethod
    def read(model: Path, series: list[str]) -> "Bakery":
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.readModel(str(model))
        sold, baked = (
            [highs.getColByName(f"{stem}_{name}")[1] for name in series]
            for stem in ("sold", "bake")
        )
        row = highs.getRowByName("oven")[1]
        uses = dict(zip(*highs.getRowEntries(row)[1:], strict=True))
        objective = np.array(highs.getLp().col_cost_)
        oven_uses = np.array([uses[column] for column in baked])
        return Bakery(objective[sold], -objective[baked], oven_uses, highs.getRow(row)[2])

    def plan(self, scenarios: Any) -> Any:
        """The optimum over equally likely demands: the oven takes the best slices first."""
        slices = np.diff(np.sort(scenarios, axis=0), axis=0, prepend=0)
        chances = 1 - np.arange(len(slices))[:, None] / len(slices)
        gains = (self.prices * chances - self.costs) / self.oven_uses
        order = np.argsort(-gains, axis=None)
        wanted = (slices * self.oven_uses * (gains > 0)).ravel()[order]
        taken = np.empty(len(order))
        taken[order] = np.clip(self.oven - (wanted.cumsum() - wanted), 0, wanted)
        return taken.reshape(slices.shape).sum(axis=0) / self.oven_uses

    def mean_profit(self, plans: Any, demands: Any) -> float:
        return float((np.minimum(plans, demands) @ self.prices - plans @ self.costs).mean())


def read_sales(path: Path) -> pd.DataFrame:
    sales = pd.read_csv(path, parse_dates=["date"])
    sales["series"] = "s" + sales["store"].astype(str) + "_p" + sales["product"].astype(str)
    return sales


def by_day(rows: pd.DataFrame, values: Any) -> pd.DataFrame:
    return rows.assign(value=values).pivot(index="date", columns="series", values="value")


def rival_plans(sales: pd.DataFrame, bakery: Bakery, seed: int) -> Any:
    """A row for each test day, with the series in the order of their names."""
    earlier = sales.groupby("series")["demand"].shift
    wide = by_day(sales, sales["demand"]).rolling(28).mean().shift().stack().rename("level")
    level = sales.join(wide, on=["date", "series"])["level"] + FLOOR
    x = sales.drop(columns=["date", "split", "demand", "series"])
    x = x.astype({"store": "category", "product": "category"})
    x = x.assign(level=level, weekday=sales["date"].dt.weekday, day=sales["date"].dt.dayofyear)
    x = x.assign(**{f"lag{lag}": earlier(lag) / level for lag in (1, 2, 7, 14)})
    x["like_days"] = sum(earlier(lag) for lag in (7, 14, 21, 28)) / 4 / level

    def forecast(fitted: Any, asked: Any) -> Any:
        fitted &= level.notna()
        rows = lightgbm.Dataset(x[fitted], (sales["demand"] / level)[fitted], weight=level[fitted])
        settings = {"learning_rate": 0.05, "num_threads": 1, "verbosity": -1, "seed": seed}
        model = lightgbm.train({**settings, "feature_fraction": 0.8}, rows, num_boost_round=300)
        return by_day(sales[asked], model.predict(x[asked]) * level[asked]).to_numpy()

    test = sales["split"] == "test"
    late = ~test & (sales["date"] > sales["date"][~test].max() - pd.Timedelta(days=HELD_OUT_DAYS))
    held_out = forecast(~test & ~late, late)
    errors = (by_day(sales[late], sales["demand"][late]).to_numpy() - held_out) / (held_out + FLOOR)
    days = forecast(~test, test)
    return np.array([bakery.plan(np.maximum(day + (day + FLOOR) * errors, 0)) for day in days])
