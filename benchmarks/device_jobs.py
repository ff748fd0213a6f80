"""A whole job of each kind on each device, through real workers. They are in `devices`."""

import csv
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import common
from benchmarks.common import Row
from scripts.programs import BUILD, ROOT, Cluster, Json, Server, solvent_json

# A build that is named, such as the GPU kit's, serves both devices.
CUDA_BUILD = BUILD if "SOLVENT_BUILD_DIR" in os.environ else ROOT / "build-cuda"
EXAMPLES = ROOT / "examples"


@dataclass
class Job:
    kind: str
    train: list[object]
    predict: list[object]
    # The path to its figure of merit in a result, and how far two devices' may differ. Training
    # amplifies rounding, so they differ as two seeds do.
    score: tuple[str, ...] = ("absolute_regret",)
    relative: float = 0.25
    absolute: float = 0


def start_trainer(cluster: Cluster, device: str, workers: list[str], *flags: object) -> Server:
    build = BUILD if device == "cpu" else CUDA_BUILD
    return cluster.trainer(workers, *flags, device=device, build=build)


def depot_files(cluster: Cluster) -> tuple[Path, Path]:
    """The depot's sales up to the last day, and that day with its demands as the stock."""
    header, *lines = (EXAMPLES / "depot/sales.csv").read_text().splitlines()
    last = lines[-1].split(",")[0]
    past = [header, *(line for line in lines if not line.startswith(last))]
    day = [line for line in lines if line.startswith(last)]
    day.insert(0, header.replace("demand", "rhs:stock_{product}"))
    return cluster.write("past.csv", "\n".join(past)), cluster.write("day.csv", "\n".join(day))


def without_forecasts(table: Path, folder: Path) -> Path:
    """The user's forecast would have to cover the demands, once those are uncertain."""
    with table.open() as source, (folder / table.name).open("w") as copy:
        reader = csv.DictReader(source)
        names = [name for name in reader.fieldnames or () if not name.startswith("forecast:")]
        writer = csv.DictWriter(copy, names, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(reader)
    return folder / table.name


def jobs(cluster: Cluster) -> list[Job]:
    tutorial = EXAMPLES / "tutorial"
    history = without_forecasts(tutorial / "history.csv", cluster.folder)
    costs: list[object] = ["--model", tutorial / "plan.lp", "--data", history]
    tomorrow: list[object] = [
        "--data",
        without_forecasts(tutorial / "tomorrow.csv", cluster.folder),
    ]
    past, day = depot_files(cluster)
    depot: list[object] = ["--model", EXAMPLES / "depot/plan.lp", "--data", past, "--lags", "1,7"]
    depot += ["--bind", "demand=rhs:demand_{product}", "--uncertain", "rhs:demand_*"]
    depot += ["--recourse", "sold_*", "--recourse", "left_*", "--recourse", "next_*"]
    depot += ["--carry", "next_*=rhs:stock_*"]
    uncertain = [*costs, "--uncertain", "rhs:demand*", "--recourse", "van*"]
    uncertain += ["--recourse", "stored*", "--recourse", "wholesale*"]
    next_day: list[object] = ["--data", day, "--history", past]
    return [
        Job("Costs, by the default job", costs, tomorrow),
        Job("Costs, by the GNN alone", [*costs, "--method", "explicit"], tomorrow),
        Job("Uncertain demand", uncertain, tomorrow),
        Job("Carried stock", depot, next_day),
        Job(
            "Values",
            [EXAMPLES / "products.txtpb"],
            ["--data", EXAMPLES / "products.lp"],
            ("graph_scores", "value_error"),
            absolute=0.05,
        ),
        Job(
            "Sets",
            [EXAMPLES / "clique.txtpb"],
            ["--data", EXAMPLES / "graphs.json"],
            ("graph_scores", "set_ratio"),
            relative=0.05,
        ),
    ]


def score_of(job: Job, result: Json) -> float:
    *parents, name = job.score
    for parent in parents:
        result = result[parent]
    return float(result[name])


def predicted(answer: Json) -> list[float]:
    if "answers" in answer:
        return [one["value"] for one in answer["answers"]]
    decisions = answer["decisions"]
    return [
        value for one in decisions for value in (one["expected_objective"], *one["costs"].values())
    ]


def compared(job: Job, trainers: dict[str, str], folder: Path) -> Iterator[Row]:
    scores = {}
    for device, trainer in trainers.items():
        result = solvent_json("train", *job.train, "--out", folder / device, "--trainer", trainer)
        scores[device] = score_of(job, result)
        detail = f"{job.score[-1]} {scores[device]:.4g}; the result names {result['device']}"
        seconds = result["timing"]["total_seconds"]
        through_workers = result["solves"]["solved"] > 0
        yield Row(f"{job.kind}, on {device}", seconds, "s", detail, sound=through_workers)
    # The model of the last device, on each.
    model = folder / list(trainers)[-1]
    answers = {
        device: predicted(solvent_json("predict", model, *job.predict, "--trainer", trainer))
        for device, trainer in trainers.items()
    }
    if "cuda" not in trainers:
        return
    most = job.absolute + job.relative * scores["cpu"]
    gap = abs(scores["cuda"] - scores["cpu"])
    yield Row(f"{job.kind}: the devices' scores differ by", gap, "", job.score[-1], "at most", most)
    pairs = list(zip(answers["cpu"], answers["cuda"], strict=True))
    gap = max(abs(ours - theirs) / max(abs(ours), 1) for ours, theirs in pairs)
    work = f"{job.kind}: one model's predictions differ by"
    yield Row(work, gap, "of their size", f"the most among {len(pairs)}", "at most", 1e-3)


def resumed(device: str) -> Row:
    """Kills the trainer halfway through a job. On the CPU, the weights must be the same."""
    with Cluster() as cluster:
        workers = [cluster.worker().address]
        spec = common.spec(common.KNAPSACK, "method: METHOD_EXPLICIT training { epochs: 30 }")
        train = ["train", cluster.write("job.txtpb", spec)]
        trainer = start_trainer(cluster, device, workers, "--checkpoint-seconds", 0.1)
        remote = ["--trainer", trainer.address]
        whole = solvent_json(*train, *remote)
        job = solvent_json(*train, "--detach", *remote)["job_id"]
        while True:
            shown = solvent_json("jobs", "show", job, *remote)
            done = shown["progress"]["steps_done"]
            if shown["state"] not in ("QUEUED", "RUNNING") or 2 * done > whole["progress"]["steps"]:
                break
            time.sleep(0.02)
        trainer.kill()
        again = start_trainer(cluster, device, workers)
        result = solvent_json("jobs", "watch", job, "--trainer", again.address)
    same = result["weights_sha256"] == whole["weights_sha256"]
    gap = 100 * abs(result["absolute_regret"] / whole["absolute_regret"] - 1)
    detail = f"killed after {done} of {whole['progress']['steps']} steps; "
    detail += f"the weights are {'the same' if same else 'others'}"
    sound = shown["state"] == "RUNNING" and (same or device != "cpu")
    work = f"A resumed job's regret on {device} differs by"
    return Row(work, gap, "%", detail, "at most", 25, sound)


def job_rows(devices: list[str]) -> Iterator[Row]:
    with Cluster() as shared, Cluster() as cpu, Cluster() as gpu:
        threads = max(1, (os.cpu_count() or 1) // 4)
        workers = [shared.worker(threads=threads).address for _ in range(2)]
        trainers = {
            device: start_trainer(cluster, device, workers).address
            for device, cluster in zip(devices, (cpu, gpu), strict=False)
        }
        for number, job in enumerate(jobs(shared)):
            yield from compared(job, trainers, shared.folder / str(number))
    yield from map(resumed, devices)
