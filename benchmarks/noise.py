"""The default job on costs whose noise depends on the features, beside its best baseline."""

from collections.abc import Iterator
from statistics import fmean

from benchmarks import common
from benchmarks.common import Row

SEEDS = range(3)
SETTINGS = {
    "Knapsack": common.KNAPSACK,
    "Facility location": common.FACILITY,
    "Lattice": common.LATTICE,
}
MEASURES = {"absolute_regret": "mean regret", "generalization_regret": "relative regret"}


def rows() -> Iterator[Row]:
    for name, problem in SETTINGS.items():
        job = f"cost_prediction {{ {problem} synthetic {{ feature_noise: 1 }} }}"
        results = [common.train(job, "--seed", seed) for seed in SEEDS]
        baselines = [one for one, regrets in results[0]["baselines"].items() if regrets]
        for field, measure in MEASURES.items():
            ours = fmean(result[field] for result in results)
            theirs, best = min(
                (fmean(result["baselines"][one][field] for result in results), one)
                for one in baselines
            )
            work, detail = f"{name}, {measure}", f"{ours:.3g} against {theirs:.3g} for {best}"
            yield Row(work, ours / theirs, "times the best baseline's", detail, "at most", 1.03)
