"""The default job on real histories of uncertain demand. They are in the group `recourse`."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import highspy
import numpy as np
import pandas as pd

from benchmarks import common
from benchmarks.bakery_rival import Bakery, by_day, read_sales
from benchmarks.common import Row
from benchmarks.real_series import DEMANDS, SEEDS
from scripts.programs import Cluster, Json, children_cpu_seconds, solvent_json

UNCERTAIN = ["--uncertain", "rhs:demand_*"]


@dataclass
class Trained:
    result: Json
    seconds: float
    # On the test samples.
    decisions: list[Json]

    def values(self, names: list[str]) -> Any:
        return np.array([[one["values"].get(name, 0) for name in names] for one in self.decisions])


def train(model: Path, table: Path, *flags: object) -> list[Trained]:
    """One for each seed. Each state folder is new, so that no job finds stored optima."""
    rows = pd.read_csv(table, dtype=str)
    runs = []
    for seed in SEEDS:
        with Cluster() as scratch:
            out, test, earlier = (scratch.folder / name for name in ("run", "new.csv", "old.csv"))
            start = children_cpu_seconds()
            job = ["--model", model, "--data", table, "--seed", seed, "--state", scratch.state]
            result = solvent_json("train", *job, *flags, "--out", out)
            seconds = children_cpu_seconds() - start
            rows[rows["split"] == "test"].to_csv(test, index=False)
            rows[rows["split"] != "test"].to_csv(earlier, index=False)
            history = ["--history", earlier] if "--lags" in flags else []
            answer = solvent_json("predict", out, "--data", test, *history, "--allow-extrapolation")
        runs.append(Trained(result, seconds, answer["decisions"]))
    return runs


def tested_demands(table: Path) -> pd.DataFrame:
    rows = pd.read_csv(table)
    return rows[rows["split"] == "test"].filter(like="rhs:demand_")


def described(figures: list[float], runs: list[Trained]) -> str:
    rival = statistics.fmean(
        one.result["baselines"]["with_scenarios"]["mean_objective"] for one in runs
    )
    covered = statistics.fmean(one.result["calibration"]["coverage"] for one in runs)
    return (
        f"seeds from {min(figures):.4g} to {max(figures):.4g}; "
        f"{statistics.fmean(one.seconds for one in runs):.0f} s of CPU; by the model file's "
        f"objective the plain forecast with scenarios has {rival:.4g}; intervals hold {covered:.0%}"
    )


def tuning(case: str, runs: list[Trained]) -> Row:
    """Tuning that gained nothing on validation was undone, and so adds nothing."""
    gains = [(one.result["tuning"] or {}).get("absolute_gain", 0) for one in runs]
    tried = sum(one.result["tuning"] is not None for one in runs)
    kept = sum(
        c["chosen"] and c["decision_focused"] for one in runs for c in one.result["candidates"]
    )
    detail = f"it gained on validation for {tried} of {len(runs)} seeds, and was kept for {kept}"
    return Row(
        f"{case}: what tuning adds to the scenarios", statistics.fmean(gains), "a day", detail
    )


def exact_losses(runs: list[Trained], table: Path) -> list[float]:
    """Those of generation schedules, with squares and not chords."""
    demands = tested_demands(table).to_numpy()
    losses = []
    for one in runs:
        short = demands - one.values([f"gen_{hour:02}" for hour in range(24)])
        by_hour = 50 * short.clip(0) + 0.5 * (-short).clip(0) + 0.5 * short**2
        losses.append(float(by_hour.sum(axis=1).mean()))
    return losses


def with_squares(folder: Path, flags: list[str], chords: list[Trained]) -> Iterator[Row]:
    table = folder / "history.csv.gz"
    runs = train(folder / "schedule-quadratic.lp", table, *flags)
    losses, most = exact_losses(runs, table), statistics.fmean(exact_losses(chords, table))
    reported = [one.result["mean_objective"] for one in runs]
    agrees = bool(np.allclose(reported, losses, rtol=1e-6))
    work, detail = "Generation with quadratic terms", described(losses, runs)
    yield Row(work, statistics.fmean(losses), "a day", detail, "at most", most, sound=agrees)
    ratio = sum(one.seconds for one in runs) / sum(one.seconds for one in chords)
    yield Row("That job's CPU", ratio, "times that with chords", "", "at most", 2)


def generation(folder: Path) -> Iterator[Row]:
    model, table = folder / "schedule.lp", folder / "history.csv.gz"
    flags = [*UNCERTAIN, "--recourse", "r_*"]
    runs = train(model, table, *flags)
    losses = exact_losses(runs, table)
    loss = statistics.fmean(losses)
    yield Row(
        "Generation, by the exact loss", loss, "a day", described(losses, runs), "at most", 3.25
    )
    yield tuning("Generation", runs)
    yield from with_squares(folder, flags, runs)
    with Cluster() as scratch:
        before = common.earlier_seconds(
            "train", "--model", model, "--data", table, *flags, "--state", scratch.state
        )
    if before is not None:
        seconds = statistics.fmean(one.seconds for one in runs)
        detail = f"{seconds:.0f} s against {before:.0f}"
        yield Row(
            "Chords' CPU", seconds / before, "times the earlier build's", detail, "at most", 1
        )


def staffing_outcomes(model: Path, one: Trained, demands: pd.DataFrame) -> tuple[float, Any]:
    """The mean cost of a day, and each hour's shortfall on each day."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.readModel(str(model))
    program = highs.getLp()
    names = list(program.col_names_)
    shifts = one.values(names) * [name.startswith("shift") for name in names]
    served = np.zeros(demands.shape)
    for hour, column in enumerate(demands):
        _, variables, rates = highs.getRowEntries(
            highs.getRowByName(column.removeprefix("rhs:"))[1]
        )
        served[:, hour] = shifts[:, variables] @ rates
    shortfalls = (demands.to_numpy() - served).clip(0)
    costs = np.array(program.col_cost_)
    prices = [costs[names.index(column.replace("rhs:demand", "short"))] for column in demands]
    return float((shifts @ costs + shortfalls @ prices).mean()), shortfalls


def staffing(folder: Path) -> Iterator[Row]:
    model, table = folder / "staff.lp", folder / "history.csv"
    demands, flags = tested_demands(table), [*UNCERTAIN, "--recourse", "short_*"]
    runs = train(model, table, *flags)
    costs = [staffing_outcomes(model, one, demands)[0] for one in runs]
    agrees = np.allclose(costs, [one.result["mean_objective"] for one in runs])
    yield Row(
        "Staffing",
        statistics.fmean(costs),
        "a day",
        described(costs, runs),
        "at most",
        1190,
        agrees,
    )
    yield tuning("Staffing", runs)

    runs = train(model, table, *flags, "--service", "short_*=0.95")
    paid, shortfalls = zip(*(staffing_outcomes(model, one, demands) for one in runs), strict=True)
    levels = (np.array(shortfalls) <= 1e-6).mean(axis=(0, 1))
    detail = f"the worst hour has {levels.min():.1%}; a day costs {statistics.fmean(paid):,.0f}"
    yield Row(
        "Staffing at a 95% service level", 100 * levels.mean(), "% of hours", detail, "at least", 93
    )


def bakery(folder: Path) -> Iterator[Row]:
    model, table = folder / "bake.lp", folder / "sales.csv.gz"
    sales = read_sales(table)
    test = sales[sales["split"] == "test"]
    demands = by_day(test, test["demand"])
    numbers = Bakery.read(model, list(demands))
    runs = train(model, table, *DEMANDS)
    names = [f"bake_{name}" for name in demands]
    profits = [numbers.mean_profit(one.values(names), demands.to_numpy()) for one in runs]
    yield Row(
        "The bakery", statistics.fmean(profits), "a day", described(profits, runs), "at least", 3300
    )
    yield tuning("The bakery", runs)


def real_rows(real: Path) -> Iterator[Row]:
    yield from generation(real / "generation")
    yield from staffing(real / "staffing")
    yield from bakery(real / "bakery")
