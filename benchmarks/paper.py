"""The paper's recipe on changing knapsack weights, over three seeds."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean

from benchmarks.common import Row
from scripts.programs import solvent_json

# The paper's generalization regret in %, and the range that counts as reproducing it.
METHODS = {
    "mse": (2.94, 2, 5.5),
    "spo": (3.27, 1.5, 4.5),
    "implicit": (0.5, 0, 0.6),
    "explicit": (0.18, 0, 0.22),
}


def regret(method: str, seed: int) -> float:
    flags = ["--recipe", "paper", "--method", method, "--seed", seed, "--threads", 1]
    return 100 * float(
        solvent_json("train", "examples/knapsack.txtpb", *flags)["generalization_regret"]
    )


def rows() -> Iterator[Row]:
    for method, (published, low, high) in METHODS.items():
        with ThreadPoolExecutor() as executor:
            regrets = list(executor.map(regret, [method] * 3, range(3)))
        each = ", ".join(f"{value:.2f}" for value in regrets)
        detail = f"seeds give {each}; the paper has {published}"
        work = f"The paper's recipe, {method}"
        yield Row(work, mean(regrets), "% regret", detail, "at most", high, mean(regrets) >= low)
