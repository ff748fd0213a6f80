"""What a planner would write in place of Solvent: ridge or LightGBM, and HiGHS."""

import csv
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import highspy
import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

Costs = dict[str, float]
PENALTIES = [10 ** (half / 2) for half in range(-4, 11)]
LEAVES = [7, 31]
NO_FEATURES = {"sample", "variable", "split", "model", "cost", "date"}


@dataclass
class History:
    """A wide or long table, with its model file or its folder of them."""

    table: pd.DataFrame
    model: Path
    cost_map: Path | None

    @property
    def is_long(self) -> bool:
        return "variable" in self.table

    def part(self, split: str) -> pd.DataFrame:
        return self.table[self.table["split"] == split]

    @cached_property
    def terms(self) -> list[tuple[str, str, float]]:
        """The cost map's variable, cost and multiplier, row by row."""
        if self.cost_map is None:
            return []
        with self.cost_map.open() as file:
            return [(v, cost, float(factor)) for v, cost, factor in list(csv.reader(file))[1:]]

    @property
    def cost_columns(self) -> list[str]:
        return ["cost"] if self.is_long else sorted({cost for _, cost, _ in self.terms})

    def features(self) -> pd.DataFrame:
        """Labels become indicators, and so does a long table's variable if it is always there."""
        table = self.table
        names = set(table) - NO_FEATURES - set(self.cost_columns)
        features = table[sorted(name for name in names if ":" not in name)].copy()
        if self.is_long and "model" not in table:
            features["variable"] = table["variable"]
            features["place"] = pd.factorize(table["variable"], sort=True)[0]
        if "date" in table:
            dates = pd.to_datetime(table["date"]).dt
            features["weekday"] = dates.day_name()
            features["year_sine"] = np.sin(2 * np.pi * dates.dayofyear / 365.25)
            features["year_cosine"] = np.cos(2 * np.pi * dates.dayofyear / 365.25)
        features = pd.get_dummies(features, dtype=float)
        return features.fillna(features[table["split"] != "test"].mean())

    def by_sample(self, values: Any) -> list[Costs]:
        """Takes a row of costs for each of the table's test rows."""
        test = self.part("test")
        if not self.is_long:
            return [dict(zip(self.cost_columns, row, strict=True)) for row in values]
        groups = test.assign(cost=np.ravel(values)).groupby("sample", sort=False)
        return [dict(zip(rows["variable"], rows["cost"], strict=True)) for _, rows in groups]

    @cached_property
    def truths(self) -> list[Costs]:
        return self.by_sample(self.part("test")[self.cost_columns].to_numpy())

    def _tasks(self) -> Iterator[tuple[Any, Costs]]:
        """Each test sample's program, with the known costs that the table gives."""
        test = self.part("test")
        highs = None
        for _, rows in test.groupby("sample" if self.is_long else test.index, sort=False):
            first = rows.iloc[0]
            if highs is None or "model" in rows:
                highs = highspy.Highs()
                highs.setOptionValue("output_flag", False)
                highs.setOptionValue("threads", 1)
                highs.setOptionValue("mip_rel_gap", 0.0)
                path = self.model / f"{first['model']}.lp" if "model" in rows else self.model
                highs.readModel(str(path))
            for name in (column for column in rows if column.startswith("rhs:")):
                row = highs.getRowByName(name.removeprefix("rhs:"))[1]
                _, lower, upper, _ = highs.getRow(row)
                sides = (first[name] if np.isfinite(side) else side for side in (lower, upper))
                highs.changeRowBounds(row, *sides)
            given = "objective:*" in rows
            known = zip(rows["variable"], rows["objective:*"], strict=True) if given else ()
            yield highs, dict(known)

    def mean_objective(self, predictions: list[Costs]) -> float:
        """Of the decisions that are optimal for the predictions, under the true costs."""
        objectives = []
        tasks = zip(self._tasks(), predictions, self.truths, strict=True)
        for (highs, known), predicted, truth in tasks:
            program = highs.getLp()
            index = {name: j for j, name in enumerate(program.col_names_)}
            terms = self.terms or [(name, name, 1.0) for name in truth]
            both = np.tile(program.col_cost_, (2, 1))
            for variable, _, _ in terms:
                both[:, index[variable]] = known.get(variable, 0)
            for variable, cost, factor in terms:
                both[:, index[variable]] += (factor * predicted[cost], factor * truth[cost])
            highs.changeColsCost(len(index), np.arange(len(index)), both[0])
            highs.run()
            if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                raise RuntimeError(f"HiGHS found no optimum of {self.model}")
            objectives.append(float(both[1] @ highs.getSolution().col_value) + program.offset_)
        return statistics.fmean(objectives)

    @cached_property
    def mean_optimum(self) -> float:
        return self.mean_objective(self.truths)

    def regret(self, mean_objective: float) -> float:
        return abs(mean_objective - self.mean_optimum)


def _arrays(history: History) -> tuple[Any, Any, Any, Any, Any]:
    """The features, the costs, and which rows are for training, validation and the test."""
    split = history.table["split"].to_numpy()
    x, y = history.features().to_numpy(), history.table[history.cost_columns].to_numpy()
    return x, y, split == "train", split == "validation", split == "test"


def ridge(history: History) -> list[Costs]:
    x, y, train, validation, test = _arrays(history)

    def predict(penalty: float, fitted: Any, asked: Any) -> Any:
        model = make_pipeline(StandardScaler(), Ridge(penalty)).fit(x[fitted], y[fitted])
        return model.predict(x[asked]).reshape(y[asked].shape)

    best = min(
        PENALTIES, key=lambda p: np.square(predict(p, train, validation) - y[validation]).sum()
    )
    return history.by_sample(predict(best, ~test, test))


def boosted_trees(history: History, seeds: Iterable[int]) -> Iterator[list[Costs]]:
    """Each cost column has a model, whose leaves and rounds are chosen on the validation rows."""
    x, y, train, validation, test = _arrays(history)
    fixed = {"learning_rate": 0.05, "feature_fraction": 0.5, "max_bin": 63, "num_threads": 1}
    fixed |= {"verbosity": -1}

    def tune(costs: Any, leaves: int) -> tuple[float, int, int]:
        model = lightgbm.train(
            {**fixed, "num_leaves": leaves},
            lightgbm.Dataset(x[train], costs[train]),
            num_boost_round=1000,
            valid_sets=[lightgbm.Dataset(x[validation], costs[validation])],
            callbacks=[lightgbm.early_stopping(30, verbose=False)],
        )
        return model.best_score["valid_0"]["l2"], leaves, model.best_iteration

    tunings = [min(tune(costs, leaves) for leaves in LEAVES) for costs in y.T]
    for seed in seeds:
        columns = [
            lightgbm.train(
                {**fixed, "num_leaves": leaves, "seed": seed},
                lightgbm.Dataset(x[~test], costs[~test]),
                num_boost_round=rounds,
            ).predict(x[test])
            for costs, (_, leaves, rounds) in zip(y.T, tunings, strict=True)
        ]
        yield history.by_sample(np.transpose(columns))
