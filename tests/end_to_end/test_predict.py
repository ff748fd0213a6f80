"""`solvent predict`, `solvent evaluate`, `solvent train --dry-run` and their RPCs."""

import csv
import io
import itertools
import json
import random
import re
import subprocess
from types import SimpleNamespace

import pytest
from helpers import SERVICE, endless_job, grpcurl, refusal, rpc, submit, until, workers_of

from scripts.programs import ROOT, Cluster, solvent, solvent_json

WEIGHTS = {"tent": 5, "stove": 3, "rope": 2, "map": 1, "lamp": 4}


def knapsack(capacity, weights=WEIGHTS):
    load = " + ".join(f"{weight} {name}" for name, weight in weights.items())
    names = " ".join(weights)
    return f"Maximize\n0 tent\nSubject To\nload: {load} <= {capacity}\nBinary\n{names}\nEnd\n"


def best_value(costs, capacity):
    choices = (c for size in range(6) for c in itertools.combinations(WEIGHTS, size))
    fitting = (choice for choice in choices if sum(WEIGHTS[name] for name in choice) <= capacity)
    return max(sum(costs[name] for name in choice) for choice in fitting)


def days(count):
    draws = random.Random(0)
    rows = []
    for day in range(count):
        rain, heat = draws.uniform(0, 1), draws.uniform(0, 1)
        values = [9 * rain + 1, 6 - 4 * heat, 3, 2 * heat, 4 + rain * heat]
        noisy = {name: v + draws.uniform(0, 3) for name, v in zip(WEIGHTS, values, strict=True)}
        rows.append({"sample": f"day {day}", "rain": rain, "heat": heat} | noisy)
    return rows


def table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def trained():
    with Cluster() as cluster:
        trainer = cluster.trainer([])
        remote = ["--trainer", trainer.address]
        files = ["--model", cluster.write("pack.lp", knapsack(8))]
        files += ["--data", cluster.write("history.csv", table(days(100)))]
        flags = [*files, *remote, "--recipe", "linear", "--epochs", 30]
        folder = cluster.folder / "run"
        result = solvent_json("train", *flags, "--out", folder)
        yield SimpleNamespace(
            trainer=trainer, remote=remote, flags=flags, folder=folder, result=result
        )


def predict(trained, cluster, text, *flags):
    data = cluster.write("new.csv", text)
    return solvent("predict", trained.folder, "--data", data, *trained.remote, *flags)


def decisions(trained, cluster, text, *flags):
    done = predict(trained, cluster, text, *flags, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["decisions"]


@pytest.mark.parametrize("capacity", [8, 11])
def test_decisions_are_optimal_for_the_predicted_costs(trained, cluster, capacity):
    task = [] if capacity == 8 else ["--model", cluster.write("new.lp", knapsack(capacity))]
    rows = days(10)
    answers = decisions(trained, cluster, table(rows), *task)
    assert [answer["ids"] for answer in answers] == [{"sample": row["sample"]} for row in rows]
    for answer in answers:
        costs, values = answer["costs"], answer["values"]
        assert sum(WEIGHTS[name] * value for name, value in values.items()) <= capacity
        assert sum(costs[name] * values[name] for name in WEIGHTS) == pytest.approx(
            best_value(costs, capacity)
        )
        assert answer["objective"] == pytest.approx(best_value(costs, capacity))
    features_alone = [{key: row[key] for key in ("heat", "sample", "rain")} for row in rows]
    assert decisions(trained, cluster, table(features_alone), *task) == answers


def test_a_folder_a_file_and_a_job_id_name_the_same_model(trained, cluster):
    data = ["--data", cluster.write("new.csv", table(days(3)))]
    on_its_own = solvent_json("predict", trained.folder, *data)
    for model in (trained.folder / "model.pb", trained.result["job_id"]):
        assert solvent_json("predict", model, *data, *trained.remote) == on_its_own


def test_evaluate_gives_the_regret_of_the_predicted_decisions(trained, cluster):
    rows = days(100)[90:]
    regrets = []
    for row, answer in zip(rows, decisions(trained, cluster, table(rows)), strict=True):
        achieved = sum(row[name] * value for name, value in answer["values"].items())
        regrets.append(1 - achieved / best_value(row, 8))
    data = cluster.write("recent.csv", table(rows))
    scored = solvent_json("evaluate", trained.folder, "--data", data, *trained.remote)
    assert scored["samples"] == 10
    assert scored["base_regret"] > 0
    assert scored["base_regret"] == pytest.approx(sum(regrets) / 10)
    assert scored["base_regret"] == pytest.approx(trained.result["base_regret"])


def test_a_job_starts_from_an_earlier_model(trained, cluster):
    data = cluster.write("new.csv", table(days(1)))

    def costs_after(*flags):
        job = cluster.write("still.txtpb", "cost_prediction { training { learning_rate: 1e-9 } }")
        job_id = solvent_json("train", job, *trained.flags, *flags)["job_id"]
        (day,) = solvent_json("predict", job_id, "--data", data, *trained.remote)["decisions"]
        return day["costs"]

    (earlier,) = decisions(trained, cluster, data.read_text())
    assert costs_after("--start-from", trained.folder) == pytest.approx(earlier["costs"], abs=1e-4)
    assert costs_after() != pytest.approx(earlier["costs"], abs=1e-4)


def test_csv_keeps_names_as_text(trained, cluster):
    rows = days(2)
    rows[0]["sample"], rows[1]["sample"] = "=1+1", 'a "b", c'
    out = cluster.folder / "plans" / "out.csv"
    printed = predict(trained, cluster, table(rows), "--csv", "--out", out).stdout
    assert out.read_text() == printed
    lines = list(csv.DictReader(io.StringIO(printed)))
    assert [line["sample"] for line in lines] == ["'=1+1"] * 5 + ['a "b", c'] * 5
    answer = decisions(trained, cluster, table(rows))[1]
    for column, key in (("value", "values"), ("cost", "costs")):
        cells = {line["variable"]: float(line[column]) for line in lines[5:]}
        assert cells == pytest.approx(answer[key])


def test_a_sample_with_no_decision_is_an_answer(trained, cluster):
    rows = [row | {"rhs:load": load} for row, load in zip(days(3), (3, -1, 15), strict=True)]
    small, impossible, large = decisions(trained, cluster, table(rows))
    assert small["objective"] == pytest.approx(best_value(small["costs"], 3))
    assert large["objective"] == pytest.approx(best_value(large["costs"], 15))
    assert (impossible["status"], impossible["objective"]) == ("INFEASIBLE", None)
    assert (impossible["values"], len(impossible["costs"])) == ({}, 5)

    endless = cluster.write("endless.lp", knapsack(8).replace("End", "Bounds\nx free\nEnd"))
    endless.write_text(endless.read_text().replace("0 tent", "x"))
    done = predict(trained, cluster, table(days(1)), "--model", endless)
    assert done.returncode == 0
    assert re.fullmatch(r"day 0: UNBOUNDED; distance .*, beyond them\n", done.stdout)
    assert "no decision for 1 of 1 samples" in done.stderr


def test_each_sample_answers_in_the_variables_of_its_own_model(trained, cluster):
    light = {name: WEIGHTS[name] for name in ("map", "tent")}
    flags = ["--model", cluster.write("all.lp", knapsack(8))]
    flags += ["--model", cluster.write("light.lp", knapsack(8, light))]
    models = ["light.lp", "light.lp", "all.lp", "light.lp"]
    rows = [row | {"model": model} for row, model in zip(days(4), models, strict=True)]
    names = [set(answer["values"]) for answer in decisions(trained, cluster, table(rows), *flags)]
    assert names == [set(light), set(light), set(WEIGHTS), set(light)]
    assert "no column `model`" in predict(trained, cluster, table(days(4)), *flags).stderr


def test_many_samples_come_in_order_in_small_messages(trained):
    rows = [{key: row[key] for key in ("sample", "rain", "heat")} for row in days(40_000)]
    samples = {"table": {"name": "many.csv", "text": table(rows)}}
    request = {"model": {"job_id": trained.result["job_id"]}, "samples": samples}
    flags = ["-plaintext", "-max-msg-sz", 1_200_000]
    done = grpcurl(trained.trainer.address, f"{SERVICE}/Predict", request=request, flags=flags)
    messages = json.loads("[" + done.stdout.replace("\n}\n{", "\n},\n{") + "]")
    assert len(messages) > 3, done.stderr
    ids = [one["ids"][0] for message in messages for one in message["decisions"]]
    assert ids == [row["sample"] for row in rows]


def test_a_model_keeps_its_solve_options_unless_they_are_overridden(trained, cluster):
    limited = cluster.folder / "limited"
    solvent_json("train", *trained.flags, "--engine", "general", "--out", limited)
    trainer = trained.trainer
    job_id = json.loads((limited / "result.json").read_text())["job_id"]
    samples = {"table": {"name": "new.csv", "text": "rain,heat\n0.5,0.5\n"}}

    def tier(**more):
        answer = rpc(trainer, "Predict", model={"job_id": job_id}, samples=samples, **more)
        return answer["decisions"][0]["result"]["tier"]

    assert tier() == "TIER_DEPTH_FIRST"
    assert tier(solves={"engine": "ENGINE_AUTO"}) == "TIER_KNAPSACK"
    rpc(trainer, "DeleteJob", job_id=job_id)
    assert "NotFound" in refusal(trainer, "Predict", model={"job_id": job_id}, samples=samples)


def test_a_prediction_goes_ahead_of_a_jobs_queued_solves(trained, cluster):
    trainer = cluster.trainer([], "--threads", 1)
    job = {"facility_location": {}, "recipe": "RECIPE_LINEAR", "training": {"epochs": 100_000}}
    job_id = submit(trainer, {"cost_prediction": job})
    until(lambda: int(workers_of(trainer)[0].get("solves", 0)) > 0)
    data = ["--data", cluster.write("new.csv", table(days(3))), "--trainer", trainer.address]
    assert len(solvent_json("predict", trained.folder, *data)["decisions"]) == 3
    assert "has not succeeded" in solvent("predict", job_id, *data).stderr


@pytest.mark.parametrize("method", ["Predict", "Evaluate"])
def test_a_caller_who_hangs_up_frees_the_pool(trained, method):
    hard = endless_job()["cost_prediction"]["models"]["files"][0]
    hard["text"] = hard["text"].replace("End", "Binary\ntent\nEnd")
    samples = {"table": {"name": "new.csv", "text": table(days(1))}, "models": [hard]}
    samples["sense"] = "SENSE_MINIMIZE"
    request = {"model": {"job_id": trained.result["job_id"]}, "samples": samples}
    command = ["grpcurl", "-plaintext", "-d", json.dumps(request), trained.trainer.address]

    def busy():
        return any("open_batches" in worker for worker in workers_of(trained.trainer))

    with subprocess.Popen([*command, f"{SERVICE}/{method}"]) as caller:
        try:
            until(busy)
        finally:
            caller.kill()
    until(lambda: not busy())


def test_mistakes_are_named(trained, cluster):
    good = table(days(2))
    history = cluster.write("history.csv", good)
    for done, words in [
        (predict(trained, cluster, "rain\n0.5\n"), "heat"),
        (predict(trained, cluster, good, "--gap", 2), "relative_gap"),
        (predict(trained, cluster, good, "--out", cluster.folder / "new.csv"), "overwrite"),
        (predict(trained, cluster, good, "--out", cluster.folder), ".csv or .json"),
        (solvent("predict", cluster.folder, "--data", history), "there is no model at"),
        (solvent("predict", history, "--data", history), "history.csv: the "),
        (
            solvent(
                "evaluate", trained.folder, "--data", cluster.write("f.csv", "rain,heat\n1,1\n")
            ),
            "cost",
        ),
    ]:
        assert (done.returncode, done.stdout) == (2, "")
        assert words in done.stderr


def test_a_model_of_the_first_format_predicts(cluster):
    fixtures = ROOT / "tests/fixtures/state-1"
    table_id = "a592ac0af0b323cd654d1c42be146452fdff1e47cce98913950973f95d0d4b3f"
    data = cluster.write("history.csv", (fixtures / "uploads" / table_id).read_text())
    answers = solvent_json("predict", fixtures / "jobs/f929323a93eb", "--data", data)["decisions"]
    assert [answer["status"] for answer in answers] == ["OPTIMAL"] * 60


def test_a_dry_run_counts_the_work_and_queues_nothing(trained, cluster):
    jobs = rpc(trained.trainer, "ListJobs")
    plan = solvent_json("train", *trained.flags, "--dry-run", "--out", cluster.folder / "run")
    assert (plan["task"]["variables"], plan["task"]["sense"]) == (5, "SENSE_MAXIMIZE")
    assert sorted(plan["data"]["feature_names"]) == ["heat", "rain"]
    estimate = plan["estimate"]
    assert estimate["steps"] == trained.result["progress"]["steps"]
    assert estimate["solves"] == pytest.approx(trained.result["solves"]["solved"], rel=0.1)
    assert estimate["cpu_hours"] * 3600 > estimate["solves"] * estimate["seconds_a_solve"] > 0
    assert "CPU hours" in solvent("train", *trained.flags, "--dry-run").stdout
    assert rpc(trained.trainer, "ListJobs") == jobs
    assert not (cluster.folder / "run").exists()

    impossible = cluster.write("impossible.lp", knapsack(-1))
    refused = solvent("train", "--model", impossible, *trained.flags[2:], "--dry-run")
    assert (refused.returncode, "infeasible" in refused.stderr) == (2, True)
