"""The networks' time for a step, on the CPU and on a GPU, at small and large graph sizes."""

import os
import sys
from collections.abc import Iterator

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import BUILD, ROOT, Cluster

# A build that is named, such as the GPU kit's, serves both devices.
CUDA_BUILD = BUILD if "SOLVENT_BUILD_DIR" in os.environ else ROOT / "build-cuda"
BATCH = 32
# Knapsack items, and epochs of ten steps.
SIZES = [(40, 20), (100, 10), (300, 5), (1000, 3), (4000, 2)]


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


def rows() -> Iterator[Row]:
    for device, build in (("cpu", BUILD), ("cuda", CUDA_BUILD)):
        program = build / "bin" / "solvent-trainer"
        with Cluster() as cluster:
            flags = ["--listen", "127.0.0.1:0", "--state", cluster.state, "--device", device]
            try:
                trainer = cluster.start(program, *flags).address
            except (FileNotFoundError, RuntimeError) as error:
                if device == "cpu":
                    raise
                print(f"The GPU's rows need a CUDA build and a GPU: {error}", file=sys.stderr)
                return
            # A device's first job pays for loading its kernels.
            step_milliseconds(trainer, 40, 1)
            for items, epochs in SIZES:
                work = f"A step of the GNN on {BATCH} knapsacks of {items:,} items, on {device}"
                detail = "forward, backward and update, with the transfers"
                yield Row(work, step_milliseconds(trainer, items, epochs), "ms", detail)
