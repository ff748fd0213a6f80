"""A van's daily tour of 30 stops, on made-up travel times. Its solver adds cuts as it needs them.

No model file could list the constraints, of which there is one for each subset of the stops.
"""

import argparse
import itertools

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

import solvent

STOPS = 30
ROADS = np.array(list(itertools.combinations(range(STOPS), 2)))
NAMES = [f"road_{a}_{b}" for a, b in ROADS]


def shortest_tour(minutes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Takes two roads at each stop, and then forbids each loop that misses some stops."""
    at_stop = np.array([(stop == ROADS).any(axis=1) for stop in range(STOPS)])
    rules = [LinearConstraint(at_stop, 2, 2)]
    while True:
        found = milp(
            minutes,
            constraints=rules,
            integrality=1,
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        taken: NDArray[np.float64] = found.x.round()
        used = ROADS[taken == 1]
        links = coo_array((np.ones(STOPS), tuple(used.T)), shape=(STOPS, STOPS))
        loops, loop_of = connected_components(links, directed=False)
        if loops == 1:
            return taken
        inside = np.array([(loop_of[ROADS] == loop).all(axis=1) for loop in range(loops)])
        rules.append(LinearConstraint(inside, ub=np.bincount(loop_of) - 1))


def history(days: int) -> pd.DataFrame:
    """Rain slows the roads near the river, and traffic those near the centre."""
    draws = np.random.default_rng(0)
    ends = draws.uniform(0, 20, (STOPS, 2))[ROADS]
    kilometres, middles = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), ends.mean(axis=1)
    near_river = np.exp(-np.abs(middles[:, 1] - 7) / 3)
    near_centre = np.exp(-np.linalg.norm(middles - 10, axis=1) / 5)
    rain, traffic = draws.uniform(size=(2, days))
    delay = 4 * np.outer(rain**2, near_river) + 5 * np.outer(traffic, near_centre)
    minutes = 1.5 * kilometres * (1 + delay) * draws.lognormal(0, 0.1, delay.shape)
    return pd.DataFrame(
        {"rain": rain, "traffic": traffic, **dict(zip(NAMES, minutes.T, strict=True))}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=120, help="of history")
    parser.add_argument("--serve", action="store_true", help="be a worker for a cluster's trainer")
    flags = parser.parse_args()
    tour = solvent.Oracle(shortest_tour, variable_names=NAMES, seconds=0.05)
    if flags.serve:
        solvent.serve(tour)
        return
    with solvent.Client() as client:
        model = client.train(tour, history(flags.days))
        print(model.verdict)
        (today,) = model.predict({"rain": 0.9, "traffic": 0.4})
        print("today:", *(road for road, taken in today.values.items() if taken))


if __name__ == "__main__":
    main()
