"""How far aligned networks carry optimal values beyond the range of their training."""

from collections.abc import Iterator
from statistics import mean

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import ROOT

SEEDS = range(3)


def comparison(example: str, aligned: str, plain: str, target: float) -> Row:
    job = (ROOT / f"examples/{example}.txtpb").read_text()
    job = job.replace('path: "', f'path: "{ROOT}/examples/')
    assert aligned in job
    errors = [
        [100 * common.train(text, "--seed", seed)["graph_scores"]["value_error"] for seed in SEEDS]
        for text in (job, job.replace(aligned, plain))
    ]
    detail = " against ".join(
        f"{mean(each):.3g}% ({min(each):.3g} to {max(each):.3g})" for each in errors
    )
    work = f"`{example}.txtpb`, `{aligned}` against `{plain}`"
    return Row(
        work, mean(errors[0]) / mean(errors[1]), "times the error", detail, "at most", target
    )


def rows() -> Iterator[Row]:
    yield comparison("shortest_paths", "AGGREGATION_MIN", "AGGREGATION_SUM", 0.2)
    yield comparison("products", "VALUE_HEAD_NALU", "VALUE_HEAD_MLP", 0.1)
