"""Plans for the tail and for a service level, against known optima. They are in `recourse`."""

import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats

from benchmarks.common import Row
from scripts.programs import Cluster, solvent_json

SEEDS = range(3)
HISTORY = 2000
NEWSVENDOR = "Maximize\n profit: 5 sold - 3 order\nSubject To\n stock: sold - order <= 0\n"
NEWSVENDOR += " demand: sold <= 100\nEnd\n"
MIX = "Maximize\n value: bond + share\nSubject To\n budget: bond + share = 1\nEnd\n"
ORDER = "Minimize\n cost: order + 3 short\nSubject To\n demand: order + short >= 100\nEnd\n"


def features(draws: np.random.Generator, count: int) -> pd.DataFrame:
    return pd.DataFrame(draws.random((count, 2)), columns=["level", "risk"]).round(4)


def decide(model: str, history: pd.DataFrame, new: pd.DataFrame, name: str, *flags: object) -> Any:
    """One variable's value for each new sample."""
    with Cluster() as scratch:
        table = scratch.write("history.csv", history.to_csv(index=False))
        out = scratch.folder / "run"
        solvent_json(
            "train", "--model", scratch.write("m.lp", model), "--data", table, *flags, "--out", out
        )
        answer = solvent_json(
            "predict", out, "--data", scratch.write("new.csv", new.to_csv(index=False))
        )
    return np.array([one["values"].get(name, 0) for one in answer["decisions"]])


def worst_tenth(outcomes: Any) -> float:
    return float(np.sort(outcomes, axis=None)[: outcomes.size // 10].mean())


def shortfall_row(work: str, tails: list[float], best: float) -> Row:
    ours = statistics.fmean(tails)
    detail = f"the worst tenth's mean is {ours:.5g} against {best:.5g}"
    return Row(work, 100 * (1 - ours / best), "% below the optimum", detail, "at most", 1)


def tails_of(
    decisions: Callable[[np.random.Generator], Any], tail: Callable[[Any], float]
) -> list[float]:
    return [tail(decisions(np.random.default_rng(seed))) for seed in SEEDS]


def newsvendor() -> Row:
    """The features say nothing, so one order is best: the demand's quantile at 0.1 * 2 / 5."""
    demand = stats.norm(100, 20)
    grid = demand.ppf((np.arange(4000) + 0.5) / 4000)

    def orders(draws: np.random.Generator) -> Any:
        history = features(draws, HISTORY)
        history["rhs:demand"] = draws.normal(100, 20, HISTORY).round(3)
        flags = ["--uncertain", "rhs:demand", "--recourse", "sold", "--cvar", 0.9]
        return decide(NEWSVENDOR, history, features(draws, 200), "order", *flags)

    def tail(amounts: Any) -> float:
        return worst_tenth(5 * np.minimum(amounts[:, None], grid) - 3 * amounts[:, None])

    best = tail(np.array([demand.ppf(0.04)]))
    return shortfall_row("A newsvendor under --cvar 0.9", tails_of(orders, tail), best)


def two_assets() -> Row:
    """Returns are normal, in percent: 8 ± 2 and 11 ± 5, with a correlation of -0.2."""
    means, covariance = np.array([8.0, 11.0]), np.array([[4.0, -2.0], [-2.0, 25.0]])
    grid = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)

    def shares(draws: np.random.Generator) -> Any:
        history = features(draws, HISTORY)
        history[["bond", "share"]] = draws.multivariate_normal(means, covariance, HISTORY).round(4)
        return decide(MIX, history, features(draws, 200), "share", "--cvar", 0.9)

    def tail(amounts: Any) -> float:
        mixes = np.column_stack([1 - amounts, amounts])
        deviations = np.sqrt(((mixes @ covariance) * mixes).sum(axis=1))
        return worst_tenth((mixes @ means)[:, None] + deviations[:, None] * grid)

    best = -optimize.minimize_scalar(lambda x: -tail(np.array([x])), bounds=(0, 1)).fun
    return shortfall_row("A mix of two assets under --cvar 0.9", tails_of(shares, tail), best)


def service() -> Row:
    def demand_of(days: pd.DataFrame) -> Any:
        return stats.norm(100 + 60 * days["level"], 5 + 25 * days["risk"])

    levels = []
    for seed in SEEDS:
        draws = np.random.default_rng(seed)
        history, new = features(draws, HISTORY), features(draws, 1000)
        history["rhs:demand"] = demand_of(history).rvs(random_state=draws).round(3)
        flags = ["--uncertain", "rhs:demand", "--recourse", "short", "--service", "short=0.95"]
        levels.append(100 * demand_of(new).cdf(decide(ORDER, history, new, "order", *flags)).mean())
    level, detail = statistics.fmean(levels), f"seeds from {min(levels):.1f} to {max(levels):.1f}"
    return Row("A 95% service level on new days", level, "%", detail, "at least", 93, level <= 97)


def risk_rows() -> Iterator[Row]:
    yield newsvendor()
    yield two_assets()
    yield service()
