"""Grids of jobs."""

import csv
import signal
import statistics
from xml.etree import ElementTree

import pytest
from helpers import start_solvent

from scripts.programs import ROOT, solvent, solvent_json

SWEEP = """
name: "<b>small</b>"
job {
  recipe: RECIPE_LINEAR
  synthetic { train_samples: 64 test_samples: 20 }
  training { epochs: 2 }
  evaluation { test_tasks: 3 }
}
settings { name: "=cmd|x" job { knapsack { items: 8 vary_weights: true } } }
settings { name: "fixed" job { grid { rows: 3 columns: 3 } } }
seeds: [4, 5]
"""


def test_a_sweep_tabulates_ordinary_jobs_and_runs_none_twice(cluster):
    trainer = cluster.trainer([])
    at = ["--trainer", trainer.address]
    out = cluster.folder / "out"
    command = ["sweep", cluster.write("sweep.txtpb", SWEEP), "--out", out, *at]
    part = solvent_json(*command, "--setting", "fix", "--method", "spo")
    whole = solvent_json(*command)
    jobs = {job["job_id"]: job for job in solvent_json("jobs", "list", *at)["jobs"]}
    assert len(jobs) == 2 * 4 * 2
    assert part["cells"][0] in whole["cells"]

    cells = {(cell["setting"], cell["method"]): cell for cell in whole["cells"]}
    cell = cells["=cmd|x", "explicit"]
    regrets = [jobs[job]["generalization_regret"] for job in cell["job_ids"]]
    assert cell["generalization_regret"] == pytest.approx(statistics.mean(regrets))
    assert cell["generalization_regret_error"] == pytest.approx(statistics.stdev(regrets) / 2**0.5)
    assert cells["fixed", "mse"]["generalization_regret"] is None
    # Equal baselines show that the methods of a seed met the same data and tasks.
    for ours, theirs in zip(cell["job_ids"], cells["=cmd|x", "mse"]["job_ids"], strict=True):
        assert jobs[ours]["baselines"] == jobs[theirs]["baselines"]

    rows = list(csv.DictReader((out / "results.csv").open()))
    assert {row["setting"] for row in rows} == {"'=cmd|x", "fixed"}
    assert len(rows) == len(cells) == 2 * 6
    assert "| =cmd\\|x | " in (out / "results.md").read_text()
    assert "<b>small</b>" in ElementTree.parse(out / "results.svg").getroot().itertext()


def test_an_interrupted_sweep_goes_on_to_the_same_table(cluster):
    sweep = ["sweep", cluster.write("sweep.txtpb", SWEEP), "--epochs", 60, "--out"]
    command = start_solvent(*sweep, cluster.folder / "broken")
    first_job = command.stderr.readline().split()[-2]
    command.send_signal(signal.SIGINT)
    assert "the same command goes on" in command.communicate(timeout=120)[1]
    assert first_job in solvent(*sweep, cluster.folder / "broken").stderr
    solvent_json(*sweep, cluster.folder / "whole")
    tables = [(cluster.folder / name / "results.md").read_text() for name in ("broken", "whole")]
    assert tables[0] == tables[1]


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        ("", [], "settings: there are none"),
        (SWEEP + 'settings { name: "fixed" }', [], "two are named 'fixed'"),
        (SWEEP, ["--seeds", "1,1"], "a seed is given twice"),
        (SWEEP, ["--method", "magic"], "no name starts with 'magic'"),
        (SWEEP.replace("items: 8", "items: 0"), [], "=cmd|x, mse, seed 4: knapsack: items is 0"),
    ],
)
def test_a_bad_sweep_is_refused(cluster, text, flags, words):
    done = solvent("sweep", cluster.write("s.txtpb", text), "--out", cluster.folder / "out", *flags)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_the_papers_sweep_has_sixteen_different_settings(cluster):
    flags = ["--epochs", 1, "--seeds", 0, "--method", "mse", "--out", cluster.folder / "out"]
    cells = solvent_json("sweep", ROOT / "examples/sweeps/paper.txtpb", *flags)["cells"]
    assert len({cell["generalization_regret"] for cell in cells if cell["method"] == "mse"}) == 16
