"""A weekly portfolio on made-up returns. It pays for risk and trades, so holdings carry over."""

import argparse

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import solvent

ASSETS = ["banks", "energy", "food", "health", "metals", "software"]
# Returns are in percent a week, and holdings are shares of the whole.
RISK_AVERSION = 0.5
FEE = 0.25
BETAS = np.linspace(0.6, 1.4, len(ASSETS))
COVARIANCE = np.outer(BETAS, BETAS) + 1.5 * np.eye(len(ASSETS))


def program() -> solvent.Program:
    """Each row `held_*` says: hold - buy + sell = last week's holding."""
    count = len(ASSETS)
    one, shares = np.eye(count), np.repeat([1, 0, 0], count)
    quadratic = np.zeros((3 * count, 3 * count))
    quadratic[:count, :count] = -RISK_AVERSION * COVARIANCE
    sides = [*[1 / count] * count, 1]
    return solvent.Program(
        np.vstack([np.hstack([one, -one, one]), shares]),
        row_lower=sides,
        row_upper=sides,
        upper=1,
        objective=FEE * (shares - 1),
        quadratic=quadratic,
        maximize=True,
        variable_names=[f"{verb}_{asset}" for verb in ("hold", "buy", "sell") for asset in ASSETS],
        row_names=[*(f"held_{asset}" for asset in ASSETS), "budget"],
    )


def history(weeks: int) -> pd.DataFrame:
    """Each asset has a signal that fades slowly, and that says a little about its return."""
    draws = np.random.default_rng(0)
    signals: NDArray[np.float64] = draws.normal(size=(weeks, len(ASSETS)))
    for week in range(1, weeks):
        signals[week] = 0.9 * signals[week - 1] + 0.44 * signals[week]
    returns = 0.2 + 0.5 * signals + draws.multivariate_normal(0 * BETAS, COVARIANCE, weeks)
    table = pd.DataFrame({"week": pd.date_range("2016-01-04", periods=weeks, freq="7D")})
    table[[f"signal_{asset}" for asset in ASSETS]] = signals
    table[[f"hold_{asset}" for asset in ASSETS]] = returns
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=520, help="of history")
    table = history(parser.parse_args().weeks + 1)
    with solvent.Client() as client:
        model = client.train(program(), table[:-1], carry={"hold_*": "rhs:held_*"})
        print(model.verdict)
        tested = table[:-1].tail(len(model.tested())).filter(like="hold_").to_numpy()
        print(f"Equal shares would have {tested.mean() - RISK_AVERSION * COVARIANCE.mean():.3f}.")
        held = {f"rhs:held_{asset}": float(asset == "food") for asset in ASSETS}
        (now,) = model.predict(table[-1:].filter(regex="week|signal").assign(**held))
        print("from all in food, hold:", {a: round(now.values[f"hold_{a}"], 3) for a in ASSETS})


if __name__ == "__main__":
    main()
