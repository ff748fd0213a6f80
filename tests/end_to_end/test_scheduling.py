"""Energy-aware scheduling with no flags: the example, and the real benchmark."""

import shutil
import subprocess
import sys

import pytest

from scripts.programs import ROOT, solvent_json

EXAMPLE = ROOT / "examples/scheduling"


def files(folder, model, cost_map):
    return [
        "--model",
        folder / model,
        "--cost-map",
        folder / cost_map,
        "--data",
        folder / "history.csv",
    ]


def test_the_example_is_what_its_script_writes(tmp_path):
    shutil.copy(EXAMPLE / "make_files.py", tmp_path)
    subprocess.run([sys.executable, tmp_path / "make_files.py"], check=True)
    for name in ["plan.lp", "prices.csv", "history.csv"]:
        assert (tmp_path / name).read_text() == (EXAMPLE / name).read_text()


def test_the_example_does_as_well_as_its_best_baseline():
    result = solvent_json("train", "examples/scheduling.txtpb")
    assert result["strategy"]["relaxed"]
    # The prices are linear in the features, so nothing should do much better than ridge.
    (best,) = (one for one in result["baselines"].values() if one is not None)
    assert result["absolute_regret"] < 1.1 * best["absolute_regret"]
    relaxed = {one["name"]: one["absolute_regret"] for one in result["relaxed_regrets"][1:]}
    assert {"ridge", "boosted trees", "least squares"} < set(relaxed)
    assert result["verdict"]["reference"] == min(relaxed, key=relaxed.get)
    assert result["decision_focus"]["verdict"].endswith("That is on the relaxation.")


@pytest.mark.release
def test_real_schedules_train_to_the_same_weights_locally_and_through_workers(
    cluster, outside_data
):
    flags = files(outside_data / "real/scheduling", "load1.lp", "load1-map.csv")
    local = solvent_json("train", *flags)
    assert any("no variable uses" in note and "price00" in note for note in local["notes"])
    assert local["strategy"]["relaxed"]
    relaxed = {one["name"]: one["absolute_regret"] for one in local["relaxed_regrets"]}
    assert relaxed["the model"] < relaxed["least squares"]
    trainer = cluster.trainer([cluster.worker().address, cluster.worker().address])
    remote = solvent_json("train", *flags, "--trainer", trainer.address)
    assert remote["weights_sha256"] == local["weights_sha256"]
    assert remote["mean_objective"] == local["mean_objective"]
