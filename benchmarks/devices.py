"""The networks on the CPU and on a GPU: the time of a step, and whole jobs.

The GPU kit runs this, so it imports nothing beyond Python's standard library.
"""

import itertools
import math
import sys
from collections.abc import Iterator

from benchmarks import common, device_jobs
from benchmarks.common import Row
from scripts.programs import Cluster

BATCH = 32
# Knapsack items, and epochs of ten steps.
SIZES = [(10, 20), (40, 20), (100, 10), (300, 5), (1000, 3), (4000, 2)]


def step_milliseconds(trainer: str, items: int, epochs: int) -> float:
    """Elapsed, since a GPU's work is in no CPU time."""
    job = common.spec(
        f"knapsack {{ items: {items} vary_weights: true }}",
        f"method: METHOD_EXPLICIT training {{ epochs: {epochs} batch_size: {BATCH} }}",
        f"synthetic {{ train_samples: {10 * BATCH} validation_samples: 0 test_samples: 1 }}",
        "evaluation { test_tasks: 1 }",
    )
    result = common.train(job, "--trainer", trainer)
    return 1000 * float(result["timing"]["network_seconds"]) / (10 * epochs)


def steps_on(device: str) -> list[float]:
    with Cluster() as cluster:
        trainer = device_jobs.start_trainer(cluster, device, []).address
        # A device's first job pays for loading its kernels.
        step_milliseconds(trainer, 40, 1)
        return [step_milliseconds(trainer, items, epochs) for items, epochs in SIZES]


def break_even(cpu: list[float], gpu: list[float]) -> float:
    """The items from which the GPU is the faster, interpolated between two sizes in logarithms."""
    points = [
        (math.log(items), math.log(ours / theirs))
        for (items, _), ours, theirs in zip(SIZES, cpu, gpu, strict=True)
    ]
    if points[-1][1] <= 0:
        return math.inf
    for (large, gain), (small, loss) in itertools.pairwise(reversed(points)):
        if loss <= 0:
            return math.exp(small + (large - small) * loss / (loss - gain))
    return SIZES[0][0]


def usable_devices() -> list[str]:
    with Cluster() as cluster:
        try:
            device_jobs.start_trainer(cluster, "cuda", [])
        except (FileNotFoundError, RuntimeError) as error:
            print(
                f"No GPU is measured; that needs a CUDA build and a GPU: {error}", file=sys.stderr
            )
            return ["cpu"]
    return ["cpu", "cuda"]


def rows() -> Iterator[Row]:
    devices = usable_devices()
    steps = {}
    for device in devices:
        steps[device] = steps_on(device)
        for (items, _), milliseconds in zip(SIZES, steps[device], strict=True):
            work = f"A step of the GNN on {BATCH} knapsacks of {items:,} items, on {device}"
            yield Row(work, milliseconds, "ms", "forward, backward and update, with the transfers")
    if "cuda" in steps:
        work = "The size at which --device auto should switch to the GPU"
        yield Row(work, break_even(steps["cpu"], steps["cuda"]), "items", "a step takes as long")
    yield from device_jobs.job_rows(devices)
