"""Each extension as a solver, beside the same network untrained and a greedy rule."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks import common
from benchmarks.common import Row

SEEDS = range(3)
EXTENSIONS = ("LOVASZ", "BOUNDED_CARDINALITY", "SINGLETON", "MATRIX", "REINFORCE")
# A data set, its problem, the default extension, and the share of the optimum that it must find.
PROBLEMS = [
    ("ENZYMES", "MAX_CLIQUE", "BOUNDED_CARDINALITY", 0.90),
    ("MUTAG", "MAX_INDEPENDENT_SET", "LOVASZ", 0.85),
]


def ratios(graphs: Path, problem: str, extension: str) -> Iterator[float]:
    job = (
        f"set_prediction {{ graphs {{ problem: SET_PROBLEM_{problem} }} "
        f"extension: EXTENSION_{extension} }}"
    )
    scores = [common.train(job, "--data", graphs, "--seed", seed)["graph_scores"] for seed in SEEDS]
    for key in ("set_ratio", "untrained_ratio", "greedy_ratio"):
        yield mean(score[key] for score in scores)


def rows() -> Iterator[Row]:
    if (folder := common.data_folder()) is None:
        return
    for name, problem, default, target in PROBLEMS:
        for extension in EXTENSIONS:
            trained, untrained, greedy = ratios(Path(folder) / "graphs" / name, problem, extension)
            detail = f"untrained {untrained:.3f}, greedy {greedy:.3f}"
            row = Row(f"{name}, {extension}", trained, "of the optimum", detail)
            if extension == default:
                row.comparison, row.target, row.sound = "at least", target, trained > untrained
            yield row
