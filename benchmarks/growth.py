"""How the trainer's time and memory grow with a job. Its worker's are not counted."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import mean

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import Cluster


def measure(job: str) -> tuple[float, float]:
    """The trainer's CPU seconds and peak megabytes, beyond those after a tiny job."""
    with Cluster() as cluster:
        trainer = cluster.trainer([cluster.worker().address])
        warm_up = common.spec(
            common.KNAPSACK, "training { epochs: 1 } evaluation { test_tasks: 1 }"
        )
        common.train(warm_up, "--trainer", trainer.address)
        seconds, megabytes = trainer.cpu_seconds(), trainer.memory_mb()
        common.train(job, "--trainer", trainer.address)
        return trainer.cpu_seconds() - seconds, trainer.memory_mb("VmHWM") - megabytes


def tenfold(what: str, template: str, size: int) -> Iterator[Row]:
    # The small job is under a second, so one run of it is mostly noise.
    runs = [measure(template.replace("SIZE", str(size))) for _ in range(5)]
    small = [mean(values) for values in zip(*runs, strict=True)]
    large = measure(template.replace("SIZE", str(10 * size)))
    for i, (name, unit) in enumerate([("time", "s"), ("memory", "MB")]):
        detail = f"{large[i]:.1f} {unit} against {small[i]:.1f} {unit}"
        work = f"Ten times the {what} ({size:,} to {10 * size:,})"
        yield Row(work, large[i] / small[i], f"times the {name}", detail, "at most", 12)


def after_many_jobs() -> Row:
    job = common.spec(common.KNAPSACK, "training { epochs: 1 } evaluation { test_tasks: 1 }")
    with Cluster() as cluster, ThreadPoolExecutor(20) as clients:
        trainer = cluster.trainer([cluster.worker().address])
        common.train(job, "--trainer", trainer.address)
        before = trainer.memory_mb()
        list(
            clients.map(
                lambda seed: common.train(job, "--seed", seed, "--trainer", trainer.address),
                range(100),
            )
        )
        after, peak = trainer.memory_mb(), trainer.memory_mb("VmHWM")
    detail = f"{before:.0f} MB after one job, {peak:.0f} MB at the peak, {after:.0f} MB at the end"
    return Row(
        "The trainer after 100 jobs from 20 clients",
        after / before,
        "times its memory",
        detail,
        "at most",
        1.2,
    )


def rows() -> Iterator[Row]:
    one_task = "evaluation { test_tasks: 1 }"
    samples = "method: METHOD_SPO synthetic { train_samples: SIZE } training { epochs: 2 }"
    yield from tenfold("samples", common.spec(common.KNAPSACK, samples, one_task), 20_000)
    graphs = "method: METHOD_EXPLICIT training { epochs: 2 }"
    yield from tenfold(
        "nonzeros",
        common.spec("knapsack { items: SIZE vary_weights: true }", graphs, one_task),
        150,
    )
    yield after_many_jobs()
