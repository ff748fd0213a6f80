"""Problems that carry state, each with a simulator that shares no code with Solvent."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.optimize import linprog
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.bakery_rival import read_sales


class Case(Protocol):
    """`table` has a column `day`, and the state goes into its column `state_column`."""

    table: pd.DataFrame
    outcome_column: str
    state_column: str

    def start(self) -> Any: ...

    def step(self, rows: pd.DataFrame, state: Any, plan: Mapping[str, float]) -> tuple[float, Any]:
        """Returns a day's objective, and the next day's state."""


class Reservoir:
    outcome_column, state_column = "price", "rhs:balance_00"
    HOURS, CAPACITY, EFFICIENCY, WEAR = 24, 24, 0.9, 2

    def __init__(self, folder: Path):
        self.table = pd.read_csv(folder / "hourly.csv.gz")
        self.table["day"] = self.table["time"].str[:10]

    def start(self) -> float:
        return 12

    def step(self, rows: pd.DataFrame, state: Any, plan: Mapping[str, float]) -> tuple[float, Any]:
        pump, generate = (
            np.array([plan[f"{stem}_{hour:02}"] for hour in range(self.HOURS)])
            for stem in ("pump", "generate")
        )
        levels = state + np.cumsum(self.EFFICIENCY * pump - generate / self.EFFICIENCY)
        if levels.min() < -1e-6 or levels.max() > self.CAPACITY + 1e-6:
            raise RuntimeError(f"the plan for {rows['day'].iloc[0]} leaves the reservoir's limits")
        profit = rows["price"].to_numpy() @ (generate - pump) - self.WEAR * generate.sum()
        return float(profit), float(np.clip(levels[-1], 0, self.CAPACITY))

    def week_ahead_on_ridge(self) -> float:
        """The planner's rival: solves a week on ridge's forecasts, and keeps the first day."""
        prices, load, renewables = (
            self.table[column].to_numpy().reshape(-1, self.HOURS)
            for column in ("price", "load_forecast", "renewables_forecast")
        )
        days = self.table.iloc[:: self.HOURS]
        weekdays = np.eye(7)[pd.to_datetime(days["day"]).dt.weekday]
        lags = [np.roll(prices, lag, axis=0) for lag in (1, 7)]
        features = np.hstack([*lags, load, renewables, weekdays])
        weeks = np.hstack([np.roll(prices, -lead, axis=0) for lead in range(7)])
        first = int(np.argmax(days["split"] == "test"))
        ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-1, 4, 11)))
        ridge.fit(features[7 : first - 6], weeks[7 : first - 6])
        one = sparse.eye(weeks.shape[1])
        falls = one - sparse.eye(weeks.shape[1], k=-1)
        balance = sparse.hstack([-self.EFFICIENCY * one, one / self.EFFICIENCY, falls])
        bounds = np.repeat([[0, 1], [0, 1], [0, self.CAPACITY]], weeks.shape[1], axis=0)
        state, profits = self.start(), []
        for day, week in enumerate(ridge.predict(features[first:]), first):
            costs = np.concatenate([week, self.WEAR - week, 0 * week])
            sides = state * np.eye(1, len(week))[0]
            flows = linprog(costs, A_eq=balance, b_eq=sides, bounds=bounds).x.reshape(3, -1)
            plan = {
                f"{stem}_{hour:02}": flows[row, hour]
                for row, stem in enumerate(("pump", "generate"))
                for hour in range(self.HOURS)
            }
            rows = self.table.iloc[day * self.HOURS : (day + 1) * self.HOURS]
            profit, state = self.step(rows, state, plan)
            profits.append(profit)
        return float(np.mean(profits))


class Depot:
    outcome_column, state_column = "demand", "rhs:stock_s{store}_p{product}"
    TRUCK, KEEPS = 9800, 0.95

    def __init__(self, folder: Path):
        sales = read_sales(folder / "sales.csv.gz").sort_values(["date", "series"])
        self.series = list(sales["series"].unique())
        self.table = sales.drop(columns="series").assign(day=sales["date"])

    def start(self) -> Any:
        return np.full(len(self.series), 100.0)

    def step(self, rows: pd.DataFrame, state: Any, plan: Mapping[str, float]) -> tuple[float, Any]:
        orders = np.array([plan[f"order_{name}"] for name in self.series])
        sold = np.minimum(state, rows["demand"].to_numpy())
        if orders.sum() > self.TRUCK + 1e-6:
            raise RuntimeError(f"the plan for {rows['day'].iloc[0]} overloads the truck")
        left = state - sold
        return float(np.sum(sold - 0.4 * orders - 0.01 * left)), self.KEEPS * left + orders


@dataclass
class Inventory:
    """One product with Poisson demand, lost sales, and a fixed cost for each order."""

    mean: float = 20
    fixed: float = 100
    price: float = 2
    holding: float = 1
    shortage: float = 12
    most: int = 200

    def __post_init__(self) -> None:
        self.outcome_column, self.state_column = "rhs:demand", "rhs:stock"
        days = [datetime.date(2020, 1, 1) + datetime.timedelta(days=day) for day in range(2000)]
        demands = np.random.default_rng(0).poisson(self.mean, len(days))
        split = ["train"] * 1000 + ["test"] * 1000
        self.table = pd.DataFrame(
            {"date": days, "split": split, "rhs:demand": demands, "day": days}
        )

    def model(self) -> str:
        return f"""Minimize
 cost: {self.fixed} ordering + {self.price} order + {self.holding} left + {self.shortage} short
Subject To
 setup: order - {self.most} ordering <= 0
 demand: sold + short = {self.mean}
 stock: sold + left - order = 0
Binary
 ordering
End
"""

    def start(self) -> float:
        return 0

    def step(self, rows: pd.DataFrame, state: Any, plan: Mapping[str, float]) -> tuple[float, Any]:
        order, demand = plan["order"], float(rows["rhs:demand"].iloc[0])
        left, short = max(state + order - demand, 0), max(demand - state - order, 0)
        ordering = self.fixed * (order > 1e-9) + self.price * order
        return ordering + self.holding * left + self.shortage * short, left

    def optimal_cost(self) -> float:
        """On the test days, of the policy that relative value iteration finds."""
        stocks = np.arange(self.most + 1)
        chances = stats.poisson.pmf(stocks, self.mean)
        # From the stock in a row, an order up to, or a demand of, the one in a column.
        rise = stocks[None, :] - stocks[:, None]
        left = np.maximum(-rise, 0)
        ordering = np.where(rise < 0, np.inf, self.fixed * (rise > 0) + self.price * rise)
        of_day = (self.holding * left + self.shortage * np.maximum(rise, 0)) @ chances
        values = np.zeros(len(stocks))
        for _ in range(2000):
            costs = ordering + of_day + values[left] @ chances
            values = (values + costs.min(axis=1) - costs.min(axis=1)[0]) / 2
        state, paid = self.start(), []
        for _, rows in self.table[self.table["split"] == "test"].groupby("day"):
            cost, state = self.step(rows, state, {"order": costs[int(state)].argmin() - state})
            paid.append(cost)
        return float(np.mean(paid))
