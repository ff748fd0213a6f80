"""Large pools, with the real trainer and gRPC service, and workers that wait before they answer."""

import re
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import BUILD, ROOT, Cluster, Json, solvent_json

SOLVE_SECONDS = 0.2
EPOCHS = 6
PLOT = BUILD / "scaling.svg"


@dataclass
class Run:
    result: Json
    trainer_cpu_seconds: float

    @property
    def seconds(self) -> float:
        return float(self.result["timing"]["training_seconds"])


def simulate(job: str, workers: int, *flags: object, delay: float = 0) -> Run:
    with Cluster() as cluster:
        pool = cluster.start(
            BUILD / "benchmarks" / "simulated-workers", "--workers", workers, *flags
        )
        if delay:
            pool = cluster.start(sys.executable, ROOT / "benchmarks/relay.py", delay, pool.address)
        trainer = cluster.trainer([pool.address])
        while len(solvent_json("status", "--trainer", trainer.address)["workers"]) < workers:
            time.sleep(0.1)
        start = trainer.cpu_seconds()
        result = common.train(job, "--trainer", trainer.address)
        return Run(result, trainer.cpu_seconds() - start)


def samples_for(workers: int) -> int:
    return 8 * workers


def solves_for(workers: int, epochs: int = EPOCHS) -> int:
    """The true optima, then one solve a sample in each epoch."""
    return samples_for(workers) * (1 + epochs)


def even_pool(workers: int, *flags: object, epochs: int = EPOCHS, delay: float = 0) -> Run:
    job = common.spec(
        "knapsack {}",
        f"synthetic {{ train_samples: {samples_for(workers)}",
        "validation_samples: 0 test_samples: 1 }",
        f"training {{ epochs: {epochs} batch_size: {4 * workers} staleness: 1 }}",
    )
    return simulate(job, workers, "--seconds", SOLVE_SECONDS, *flags, delay=delay)


def skewed_pool() -> Row:
    workers = 200
    data = "synthetic { train_samples: 876 }"
    job = common.spec("knapsack {}", data, f"training {{ epochs: 25 expected_workers: {workers} }}")
    run = simulate(job, workers, "--seconds", 0.025, "--skew", 20)
    busy = run.result["timing"]["solving_seconds"] / (workers * run.seconds)
    # Weights do not depend on the pool, so local threads can give the regrets.
    changing = common.spec(common.KNAPSACK, data, "method: METHOD_IMPLICIT")
    stale, fresh = (
        mean(common.regret_of(common.train(changing, "--seed", seed, *flags)) for seed in range(3))
        for flags in (["--expected-workers", workers], [])
    )
    training = run.result["spec"]["cost_prediction"]["training"]
    detail = (
        f"batch {training['batch_size']}, staleness {training['staleness']}; "
        f"regret {stale:.3%} against {fresh:.3%} with no staleness"
    )
    work = "200 simulated workers, 876 samples, solve times from 1 to 20"
    return Row(work, 100 * busy, "% busy", detail, "at least", 70, stale <= 1.1 * fresh)


def untuned_pool(name: str, job: str) -> Row:
    result = simulate(job, 100, "--seconds", 0.1, "--skew", 20).result
    # This share is over the whole job, and counts no solve that was cancelled or made twice.
    (busy,) = re.findall(r"(\d+)% busy", result["timing"]["advice"])
    detail = (
        f"staleness {result['strategy']['staleness']}; {result['timing']['total_seconds']:.0f} s"
    )
    work = f"{name} on 100 simulated workers, with solves of 0.1 to 2 s"
    return Row(work, float(busy), "% busy", detail, "at least", 70)


def default_job_on_pool() -> Row:
    """A fixed task is the hard case, since its test has the fewest solves to spread."""
    data = "synthetic { train_samples: 800 validation_samples: 100 test_samples: 100 }"
    return untuned_pool("The default job", f"cost_prediction {{ knapsack {{}} {data} }}")


def carry_on_pool() -> Row:
    job = (ROOT / "examples/depot.txtpb").read_text().replace('"depot/', f'"{ROOT}/examples/depot/')
    return untuned_pool("The depot example, with carried state,", job)


def full_core() -> Row:
    """At the pool's real size, since the length of a batch depends on it.

    The difference between two jobs leaves out what a job does once, such as fitting its baselines.
    """
    workers, few, many = 2500, 1, 5
    short, long = (even_pool(workers, epochs=epochs).trainer_cpu_seconds for epochs in (few, many))
    cpu_a_solve = (long - short) / (solves_for(workers, many) - solves_for(workers, few))
    detail = (
        f"from {cpu_a_solve * 1e6:.0f} µs of the trainer's CPU a solve on {workers:,} workers: "
        f"{long:.1f} s for {many} epochs, and {short:.1f} s for {few}"
    )
    work = "Workers of 200 ms that fill one trainer core"
    return Row(work, SOLVE_SECONDS / cpu_a_solve, "workers", detail, "at least", 2500)


def plot(throughput: dict[int, float]) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "solvent"})
    figure, axes = plt.subplots(figsize=(6, 3.6), layout="constrained")
    counts = list(throughput)
    axes.loglog(
        counts, [count / SOLVE_SECONDS for count in counts], "--", color="grey", label="ideal"
    )
    axes.loglog(counts, list(throughput.values()), "o", label="measured")
    axes.set_xticks(counts, [str(count) for count in counts])
    axes.minorticks_off()
    axes.set(xlabel="simulated workers, 200 ms a solve", ylabel="solves a second")
    axes.legend()
    figure.savefig(PLOT, metadata={"Date": None})


def rows() -> Iterator[Row]:
    runs = {workers: even_pool(workers) for workers in (8, 64, 512)}
    throughput = {workers: solves_for(workers) / run.seconds for workers, run in runs.items()}
    plot(throughput)
    for workers, target in ((64, 90), (512, 85)):
        share = 100 * throughput[workers] * SOLVE_SECONDS / workers
        detail = f"{throughput[workers]:.0f} solves a second"
        yield Row(
            f"{workers} simulated workers",
            share,
            "% of ideal throughput",
            detail,
            "at least",
            target,
        )

    uneven = even_pool(64, "--first-worker-slowdown", 10)
    lost = 100 * (1 - runs[64].seconds / uneven.seconds)
    detail = f"{uneven.seconds:.1f} s against {runs[64].seconds:.1f} s"
    yield Row("64 simulated workers, one ten times slower", lost, "% lost", detail, "at most", 15)
    yield skewed_pool()

    distant = even_pool(8, delay=0.02)
    kept = 100 * runs[8].seconds / distant.seconds
    detail = f"{distant.seconds:.1f} s against {runs[8].seconds:.1f} s"
    work = "8 simulated workers, each 20 ms away in both directions"
    yield Row(work, kept, "% of the throughput with no delay", detail, "at least", 90)

    yield default_job_on_pool()
    yield carry_on_pool()
    yield full_core()
