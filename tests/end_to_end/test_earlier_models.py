"""Models and stopped jobs of format 3, beside what the release that wrote them predicted."""

import json
import shutil

import pytest
from helpers import ended, rpc

from scripts.programs import ROOT, solvent_json

MODELS = ROOT / "tests/fixtures/models-3"


def assert_holds(new, old):
    """Everything in `old` is in `new`, to the rounding of floats."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == pytest.approx(old, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "table", "expected"),
    [
        ("point", "given-new.csv", "predicted.json"),
        ("point", "wide-new.csv", "without-forecast.json"),
        ("corrected", "wide-new.csv", "predicted.json"),
        ("tuned", "wide-new.csv", "predicted.json"),
        ("scenarios", "wide-new.csv", "predicted.json"),
        ("network", "wide-new.csv", "predicted.json"),
        ("long", "long-new.csv", "predicted.json"),
    ],
)
def test_a_model_decides_and_explains_as_it_did(shared_trainer, name, table, expected):
    flags = ["--data", MODELS / table, "--explain", "--trainer", shared_trainer.address]
    old = json.loads((MODELS / name / expected).read_text())["decisions"]
    assert_holds(solvent_json("predict", MODELS / name, *flags)["decisions"], old)


@pytest.mark.parametrize("name", ["values", "sets"])
def test_a_model_of_graphs_answers_as_it_did(shared_trainer, name):
    flags = ["--data", MODELS / "new-graphs.json", "--trainer", shared_trainer.address]
    answers = json.loads((MODELS / name / "predicted.json").read_text())["answers"]
    old = [{key: one[key] for key in ("nodes", "value")} for one in answers]
    assert_holds(solvent_json("predict", MODELS / name, *flags)["answers"], old)


def test_a_model_keeps_its_hash_its_result_and_its_samples(client):
    folder = MODELS / "corrected"
    reported = json.loads((folder / "result.json").read_text())["weights_sha256"]
    model = client.load(folder)
    assert model.result.weights_sha256 == reported
    with pytest.warns(Warning, match="trained on 72 of the 80"):
        assert model.evaluate(MODELS / "wide.csv").weights_sha256 == reported


@pytest.mark.parametrize("name", ["corrected", "network"])
def test_a_job_starts_from_it(cluster, name):
    flags = ["--model", MODELS / "pick.lp", "--data", MODELS / "wide.csv", "--epochs", 1]
    result = solvent_json("train", *flags, "--start-from", MODELS / name)
    assert result["absolute_regret"] < 0.3


def test_a_stopped_backtest_keeps_its_finished_period(cluster):
    shutil.copytree(ROOT / "tests/fixtures/state-3", cluster.state)
    (folder,) = (cluster.state / "jobs").iterdir()
    # A side file is its SHA-256 and then its message.
    earlier = cluster.folder / "model.pb"
    earlier.write_bytes((folder / "folds/1/model").read_bytes()[32:])
    trainer = cluster.trainer([])
    (job,) = rpc(trainer, "ListJobs")["jobs"]
    assert ended(trainer, job["id"])["state"] == "JOB_STATE_SUCCEEDED"

    flags = ["--data", MODELS / "wide-new.csv", "--trainer", trainer.address]
    decided = [
        solvent_json("predict", model, *flags)["decisions"] for model in (job["id"], earlier)
    ]
    assert decided[0] == decided[1]
    assert (folder / "model.pb").read_bytes().startswith(b"\x08\x04")
