"""A model in daily use: ordinary days, staleness, training again, and a change of regime."""

import datetime
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.common import Row
from benchmarks.installed import installed_client
from benchmarks.real_series import DEMANDS, PRICES
from scripts.programs import Cluster, children_cpu_seconds, solvent_json

SEEDS = range(100)
NEW_DAYS = 45
# Lags and their means reach no further back.
HISTORY_DAYS = 60


@dataclass
class RealCase:
    name: str
    table: pd.DataFrame
    # The column whose first ten characters tell the days apart, if a day has several rows.
    day: str | None
    outcomes: str
    model: Path
    flags: list[Any]

    def days(self) -> list[pd.DataFrame]:
        keys = self.table[self.day].astype(str).str[:10] if self.day else self.table.index
        return [rows for _, rows in self.table.groupby(keys, sort=False)]


def real_cases(real: Path) -> Iterator[RealCase]:
    def case(path: str, day: str | None, outcomes: str, model: str, *flags: Any) -> RealCase:
        folder = (real / path).parent
        words = [folder / one if str(one).endswith("map.csv") else one for one in flags]
        return RealCase(folder.name, pd.read_csv(real / path), day, outcomes, folder / model, words)

    demand = ["rhs:demand_.*"]
    uncertain = ["--uncertain", "rhs:demand_*", "--recourse"]
    yield case("battery/history.csv", None, "price_.*", "battery.lp", "--cost-map", "map.csv")
    yield case("knapsack/history.csv", "sample", "cost", "knapsack.lp")
    yield case("flights/history.csv", "sample", "cost", "days")
    yield case(
        "scheduling/history.csv", "sample", "cost", "load1.lp", "--cost-map", "load1-map.csv"
    )
    yield case("staffing/history.csv", None, *demand, "staff.lp", *uncertain, "short_*")
    yield case("generation/history.csv.gz", None, *demand, "schedule.lp", *uncertain, "r_*")
    yield case("bakery/sales.csv.gz", "date", "demand", "bake.lp", *DEMANDS)
    yield case(
        "reservoir/hourly.csv.gz", "time", "price", "reservoir.lp", "--cost-map", "map.csv", *PRICES
    )


def cpu_seconds(*arguments: object) -> float:
    start = children_cpu_seconds()
    solvent_json(*arguments)
    return children_cpu_seconds() - start


def one_at_a_time(case: RealCase, days: list[pd.DataFrame], first: int, model: Any) -> Row:
    """The model sees no row after the day that it decides, nor that day's outcome."""
    outcomes = case.table.columns[case.table.columns.str.fullmatch(case.outcomes)]
    warned = decided = 0
    for day in range(first, len(days)):
        today = days[day].drop(columns=outcomes)
        task = case.model / f"{today['model'].iloc[0]}.lp" if case.model.is_dir() else None
        history = pd.concat(days[day - HISTORY_DAYS : day]) if "--lags" in case.flags else None
        with warnings.catch_warnings(record=True, action="always") as caught:
            (decision,) = model.predict(today, task, history=history)
        warned += bool(caught)
        decided += bool(decision.values)
    count = len(days) - first
    work, detail = f"Test days one at a time, {case.name}", f"{decided} of {count} are decided"
    return Row(work, 100 * warned / count, "% warn", detail, "at most", 5, sound=decided == count)


def regime_row(case: RealCase, folder: Path) -> Row:
    test = case.table[case.table["split"] == "test"].copy()
    test[test.columns[test.columns.str.match(r"price_|lag\d")]] += 40
    test.to_csv(folder.parent / "shifted.csv", index=False)
    result = solvent_json("evaluate", folder, "--data", folder.parent / "shifted.csv")
    ridge = result["baselines"]["ridge"]["absolute_regret"]
    detail = f"ridge has {ridge:.3g}; hindsight earns {result['mean_optimum']:.3g}"
    work = "The battery with 40 added to its test year's prices and lags"
    return Row(work, result["absolute_regret"], "regret", detail, "at most", 6.5)


def real_rows(case: RealCase) -> Iterator[Row]:
    """One job serves all the rows: it learns from the days before the test, and tests nothing."""
    days = case.days()
    first = next(i for i, rows in enumerate(days) if rows["split"].iloc[0] == "test")
    with Cluster() as cluster:
        live, table = cluster.folder / "live", cluster.folder / "history.csv"
        pd.concat(days[:first]).to_csv(table, index=False)
        job = ["--model", case.model, "--data", table, *case.flags, "--no-test", "--out", live]
        seconds = cpu_seconds("train", *job)
        with installed_client().Client(cluster.trainer([]).address) as client:
            yield one_at_a_time(case, days, first, client.load(live))
        if case.name == "battery":
            yield regime_row(case, live)
        pd.concat(days[: first + 7]).to_csv(table, index=False)
        files = ["--model", case.model] if case.model.is_dir() else []
        again = cpu_seconds("retrain", live, "--data", table, *files)
        work, detail = (
            f"Retraining with a week, {case.name}",
            f"{again:.1f} s against {seconds:.1f}",
        )
    yield Row(work, again / seconds, "of the first job's CPU", detail, "at most", 1 / 3)


def generated_days(
    draws: np.random.Generator, first: int, count: int, names: list[str], effect: float = 1
) -> pd.DataFrame:
    """Two features move each series, and their noise is partly shared. `effect` is on the first."""
    start = datetime.date(2024, 1, 1)
    table = pd.DataFrame({"date": [start + datetime.timedelta(first + i) for i in range(count)]})
    table["heat"], table["wind"], table["other"] = draws.normal(size=(3, count))
    shared = draws.normal(0, 4, count)
    for i, name in enumerate(names):
        table[name] = 80 + 5 * i + effect * (8 - 3 * i) * table["heat"] + 6 * table["wind"]
        table[name] += shared + draws.normal(0, 5, count)
    return table.round(2)


def staleness_rows() -> Iterator[Row]:
    """Each seed has a history and a model of its own. Half are of prices, and half of demands."""
    items = range(4)
    pick = f"min\n x0\nst\n{' + '.join(f'x{i}' for i in items)} = 2\nbounds\n"
    pick += "".join(f"x{i} <= 1\n" for i in items) + "end\n"
    order = "min\n" + " + ".join(f"order{i} + 4 short{i}" for i in items) + "\nst\n"
    order += "".join(f"demand{i}: order{i} + short{i} >= 80\n" for i in items) + "end\n"
    changes: dict[str, Callable[[Callable[..., pd.DataFrame], list[str]], pd.DataFrame]] = {
        "from the training distribution": lambda days, _: days(),
        "with prices or demands halved": lambda days, names: days().apply(
            lambda column: column / 2 if column.name in names else column
        ),
        "with a feature's effect reversed": lambda days, _: days(effect=-1),
    }
    stale = dict.fromkeys(changes, 0)
    with Cluster() as cluster, warnings.catch_warnings(action="ignore"):
        trainer = cluster.trainer([])
        with installed_client().Client(trainer.address) as client:
            for seed in SEEDS:
                names = [f"rhs:demand{i}" if seed % 2 else f"x{i}" for i in items]
                uncertain = {"uncertain": "rhs:demand*", "recourse": "short*"} if seed % 2 else {}
                draws = np.random.default_rng(seed)
                task = cluster.write("task.lp", order if seed % 2 else pick)
                history = generated_days(draws, 0, 365, names)
                model = client.train(
                    task, history, no_test=True, seed=seed, progress=False, **uncertain
                )
                days = partial(generated_days, draws, 365, NEW_DAYS, names)
                for name, change in changes.items():
                    stale[name] += model.evaluate(change(days, names)).stale is True
    for index, (name, count) in enumerate(stale.items()):
        work, detail = f"{NEW_DAYS} new days {name}", "each seed trains on a year of its own"
        unit = f"of {len(SEEDS)} are stale"
        yield Row(work, count, unit, detail, "at least" if index else "at most", 95 if index else 5)


def rows() -> Iterator[Row]:
    yield from staleness_rows()
    if (data := common.data_folder()) is None:
        print("morning's real cases are skipped: SOLVENT_DATA_DIR is not set", file=sys.stderr)
        return
    for case in real_cases(Path(data, "real")):
        yield from real_rows(case)
