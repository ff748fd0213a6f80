"""Training and solving as the README and the manual describe them."""

import csv
import json
import re
import subprocess

import pytest
from helpers import ended

from scripts.programs import ROOT, solvent, solvent_json

METHODS = ["mse", "spo", "implicit", "explicit"]
PICK = "Maximize\n a + b + 3 c\nSubject To\n room: a + b + c <= {}\nBinary\n a b c\nEnd\n"


def table(columns):
    rows = [
        {"x": i % 7, "y": i % 3, "a": 1 + i % 7 + i % 2, "b": 6 - i % 3 + i % 5} for i in range(60)
    ]
    lines = [columns, *([str(row[name]) for name in columns] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


@pytest.mark.release
def test_electricity_prices_through_a_trainer_and_two_workers(cluster, outside_data):
    trainer = cluster.trainer([cluster.worker().address, cluster.worker().address])
    energy = outside_data / "energy"
    files = ["--model", energy / "knapsack-120.lp", "--data", energy / "prices.csv"]
    flags = ["--recipe", "linear", "--method", "spo", "--out", cluster.folder / "out"]
    result = solvent_json("train", *files, *flags, "--trainer", trainer.address)
    assert result["base_regret"] <= 0.072
    assert result["generalization_regret"] is None
    assert result["baselines"]["least_squares"]["base_regret"] == pytest.approx(0.0566, abs=1e-4)
    assert result["baselines"]["log_least_squares"] is None
    assert b"smp_ea" in (cluster.folder / "out" / "model.pb").read_bytes()
    assert json.loads((cluster.folder / "out" / "result.json").read_text()) == result


@pytest.mark.parametrize("folder", ["miplib", "models", "public-models"])
def test_solve_gives_the_known_answers(outside_data, folder):
    cases = list(csv.DictReader((outside_data / folder / "expected.csv").open()))
    assert len(cases) >= 12
    for case in cases:
        done = solvent("solve", outside_data / folder / case["file"], "--json")
        # Its key is for a reader of linear programs. It minimizes a^2 - a.
        if case["file"] == "quadratic.lp":
            case |= {"status": "OPTIMAL", "objective": "-0.25"}
        if case["status"] == "REFUSED":
            assert (done.returncode, done.stdout) == (2, "")
            continue
        answer = json.loads(done.stdout)
        assert (done.returncode, answer["status"]) == (0, case["status"]), case
        expected = pytest.approx(float(case["objective"]), 1e-8, 0) if case["objective"] else None
        assert answer["objective"] == expected, case


@pytest.mark.parametrize("example", ["knapsack", "facility", "lattice"])
def test_all_methods_learn_on_the_examples(cluster, example):
    job_file = ROOT / "examples" / f"{example}.txtpb"
    linear = ["--recipe", "linear", "--epochs"]
    results = [solvent_json("train", job_file, *linear, 10, "--method", m) for m in METHODS]
    assert len({result["weights_sha256"] for result in results}) == 4
    assert all(result["baselines"] == results[0]["baselines"] for result in results)
    frozen = job_file.read_text().replace(
        "synthetic", "training { learning_rate: 1e-12 } synthetic"
    )
    untrained = solvent_json(
        "train", cluster.write("job.txtpb", frozen), *linear, 1, "--method", "mse"
    )
    for result in results:
        assert result["base_regret"] < untrained["base_regret"] / 2


@pytest.mark.parametrize("flags", [[], ["--staleness", 3, "--solve-ratio", 0.5, "--engine", "cbc"]])
def test_weights_are_the_same_on_threads_one_worker_and_three(cluster, flags):
    spec = "cost_prediction { lattice { vary_end_points: true } evaluation { test_tasks: 2 } }"
    job = ["train", cluster.write("job.txtpb", spec), "--epochs", 2, "--device", "cpu", *flags]
    workers = [cluster.worker(threads=threads).address for threads in (1, 2, 1)]
    pools = [[], ["--workers", workers[0]], ["--workers", ",".join(workers)]]
    results = [solvent_json(*job, *pool) for pool in pools]
    assert len({(r["weights_sha256"], r["generalization_regret"]) for r in results}) == 1


def test_the_readmes_grpcurl_command_launches_a_job(cluster):
    trainer = cluster.trainer([cluster.worker().address])
    blocks = re.findall(r"```sh\n(grpcurl .*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    command = blocks[0].replace("127.0.0.1:50051", trainer.address)
    assert trainer.address in command
    done = subprocess.run(["bash", "-ec", command], capture_output=True, text=True, check=True)
    job = ended(trainer, json.loads(done.stdout)["job"]["id"])
    assert job["result"]["regrets"]["generalization_regret"] < 0.01


def test_several_models_a_job_file_and_another_column_order(cluster):
    one, two = cluster.write("one.lp", PICK.format(1)), cluster.write("two.lp", PICK.format(2))
    data = cluster.write("data.csv", table(["x", "y", "a", "b"]))
    by_flags = solvent_json("train", "--model", one, "--model", two, "--data", data, "--epochs", 5)
    assert by_flags["generalization_regret"] is not None
    assert any("keep the model's coefficient: c" in note for note in by_flags["notes"])

    cluster.write("shuffled.csv", table(["b", "y", "a", "x"]))
    job = {"models": {"files": [{"path": "one.lp"}, {"path": "two.lp"}]}}
    job |= {"table": {"path": "shuffled.csv"}, "training": {"epochs": 99}}
    job_file = cluster.write("job.json", "\ufeff" + json.dumps({"costPrediction": job}))
    by_file = solvent_json("train", job_file, "--epochs", 5)
    assert by_file["weights_sha256"] == by_flags["weights_sha256"]


def test_bad_input_exits_with_2_and_the_servers_keep_serving(cluster):
    trainer = cluster.trainer([cluster.worker().address])
    model = cluster.write("pick.lp", PICK.format(1))
    data = cluster.write("data.csv", table(["x", "a", "b"]))
    unbounded = cluster.write("open.lp", "Maximize\n a + b\nSubject To\n a - b <= 1\nEnd\n")
    with_nan = cluster.write("nan.csv", "x,a\n1,2\n3,nan\n")
    cases = [
        (
            ["--model", cluster.write("no.lp", PICK.format(-1)), "--data", data],
            "no.lp is infeasible",
        ),
        (["--model", unbounded, "--data", data], "open.lp is unbounded under the true costs of"),
        (["--model", model, "--data", with_nan], "nan.csv: line 3, column 'a'"),
        (["--model", model, "--data", cluster.folder / "missing.csv"], "missing.csv: No such file"),
        (["--model", model], "need data"),
        ([cluster.write("job.txtpb", "seed: 1\nepoch: 3")], "job.txtpb: line 2"),
        (["examples/knapsack.txtpb", "--epochs", 0], "epochs is 0"),
        (["examples/knapsack.txtpb", "--loss", "huber"], "the losses are mse, spo-plus"),
        (["examples/knapsack.txtpb", "--method", "magic"], "--method"),
    ]
    for arguments, words in cases:
        done = solvent("train", *arguments, "--json", "--trainer", trainer.address)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        assert words in done.stderr
    assert solvent_json("jobs", "list", "--trainer", trainer.address) == {"jobs": []}
    answer = solvent_json("solve", model, "--trainer", trainer.address)
    assert (answer["objective"], answer["values"]) == (3, {"a": 0, "b": 0, "c": 1})


def test_with_no_worker_in_reach_a_submission_names_the_addresses(cluster):
    gone = cluster.worker()
    gone.kill()
    done = solvent("train", "examples/knapsack.txtpb", "--workers", gone.address)
    assert done.returncode == 1
    assert f"no worker in reach at {gone.address}" in done.stderr
