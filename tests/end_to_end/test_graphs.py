"""`solvent distance`, the warning on unfamiliar tasks, and jobs on values and sets."""

import itertools
import json
import math

import pytest
from helpers import rpc
from scipy.optimize import linprog

from scripts.programs import ROOT, solvent, solvent_json


@pytest.fixture
def remote(cluster):
    return ["--trainer", cluster.trainer([cluster.worker().address]).address]


def refused(*arguments):
    done = solvent(*arguments)
    assert done.returncode == 2, done.stderr
    return done.stderr


def knapsack(weights, capacity):
    load = " + ".join(f"{weight} {name}" for name, weight in weights.items())
    names = " ".join(weights)
    return f"Maximize\n0 a\nSubject To\nload: {load} <= {capacity}\nBinary\n{names}\nEnd\n"


def test_the_reference_distances(cluster, remote, outside_data):
    cases = json.loads((outside_data / "graphs/tmd_cases.json").read_text())["cases"]
    assert cases
    for case in cases:
        a, b = (cluster.write(f"{side}.json", json.dumps(case[side])) for side in "ab")
        weights = ["--weights", ",".join(map(str, case["w"]))] if case["w"] else []
        result = solvent_json("distance", a, b, "--depth", case["L"], *weights, *remote)
        assert result["distance"] == pytest.approx(case["expected"], rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("columns", [1, 4, 7])
def test_the_distance_between_sets_is_the_cheapest_transport(cluster, remote, columns):
    graphs = json.loads((ROOT / "examples/graphs.json").read_text())
    a = cluster.write("a.json", json.dumps(graphs[:4]))
    b = cluster.write("b.json", json.dumps(graphs[4 : 4 + columns]))
    result = solvent_json("distance", a, b, "--pairs", *remote)
    cells = list(itertools.product(range(4), range(columns)))
    sums = [[cell[0] == i for cell in cells] for i in range(4)]
    sums += [[cell[1] == j for cell in cells] for j in range(columns)]
    best = linprog(result["pairs"], A_eq=sums, b_eq=[1 / 4] * 4 + [1 / columns] * columns)
    assert result["distance"] == pytest.approx(best.fun, rel=1e-9)
    assert result["weights"] == pytest.approx([1 / 3, 1, 3])


def test_model_files_pins_and_limits(cluster, remote):
    first = cluster.write("first.lp", knapsack({"a": 5, "b": 3}, 6))
    swapped = cluster.write("swapped.lp", knapsack({"a": 3, "b": 5}, 6))
    assert solvent("distance", first, swapped).stdout == "0\n"
    pinned = solvent_json("distance", first, swapped, "--pin-names", "--depth", 2, *remote)
    assert pinned["distance"] == 8
    weights = {"a": 1} | {f"x{i}": i for i in range(3000)}
    large = cluster.write("large.lp", knapsack(weights, 9))
    assert "too large for the exact" in refused("distance", large, large, *remote)
    assert solvent_json("distance", large, large, "--pin-names", *remote)["distance"] == 0
    assert "one is a model file" in refused("distance", first, "examples/graphs.json", *remote)
    assert "depth 4 takes 3" in refused("distance", first, first, "--depth", 4, "--weights", "1,2")


def test_predict_and_evaluate_say_how_far_a_task_is(cluster, remote):
    def history(name, capacities, warmer=0):
        rows = (
            f"{i % 11 + warmer},{c},{1 + i % 7},{9 - i % 5}\n" for i, c in enumerate(capacities)
        )
        return cluster.write(name, "heat,rhs:load,a,b\n" + "".join(rows))

    model = cluster.write("pack.lp", knapsack({"a": 5, "b": 3}, 6))
    past = history("past.csv", [6 + math.sin(i) for i in range(200)])
    out = cluster.folder / "out"
    flags = ["--recipe", "linear", "--epochs", 2, "--out", out]
    trained = solvent_json("train", "--model", model, "--data", past, *flags, *remote)
    assert len(trained["task_distances"]) == 20
    assert "Regret by distance" in (out / "report.html").read_text()

    # With the features and costs of a training sample, these would be scored apart.
    new = history("new.csv", [6.2, 60], warmer=0.5)
    predicted = solvent_json("predict", out, "--data", new, *remote)
    usual, odd = (decision["task_distance"] for decision in predicted["decisions"])
    assert (usual["beyond_training"], odd["beyond_training"]) == (False, True)
    assert usual["percentile"] < odd["percentile"] == 100
    assert any("1 of 2 tasks" in note and "not bound regret" in note for note in predicted["notes"])
    scored = solvent_json("evaluate", out, "--data", new, *remote)["task_distances"]
    assert [task["distance"] for task in scored] == [usual["distance"], odd["distance"]]
    packed = predicted["decisions"][1]["values"]
    assert scored[1]["regret"] == pytest.approx(1 - (2 * packed["a"] + 8 * packed["b"]) / 10)
    assert "predicts costs" in refused("predict", out, "--data", model, *remote)


@pytest.mark.parametrize("example", ["clique", "independent_set"])
def test_a_trained_solver_beats_an_untrained_one_and_gives_feasible_sets(cluster, remote, example):
    out = cluster.folder / "out"
    job = f"examples/{example}.txtpb"
    scores = solvent_json("train", job, "--out", out, *remote)["graph_scores"]
    assert scores["untrained_ratio"] < scores["set_ratio"] <= 1
    assert "greedy rule" in (out / "report.html").read_text()

    graphs = json.loads((ROOT / "examples/graphs.json").read_text())
    answers = solvent_json("evaluate", out, "--data", "examples/graphs.json", *remote)["answers"]
    for graph, answer in zip(graphs, answers, strict=True):
        assert 0 < len(answer["nodes"]) == answer["value"] <= answer["optimum"]
        for pair in itertools.combinations(answer["nodes"], 2):
            assert (list(pair) in graph["edges"]) == (example == "clique")
    alone = cluster.write("=one.json", json.dumps(graphs[3]))
    (answer,) = solvent_json("predict", out, "--data", alone, *remote)["answers"]
    assert answer["nodes"] == answers[3]["nodes"]


def test_a_tu_folder_is_split_and_its_faults_are_named(cluster, remote):
    edges = "".join(f"{2 * i + 1}, {2 * i + 2}\n" for i in range(10))
    cluster.write("X_graph_indicator.txt", "".join(f"{i // 2 + 1}\n" for i in range(20)))
    command = ["train", "examples/clique.txtpb", "--epochs", 1, *remote, "--data"]
    result = solvent_json(*command, cluster.write("X_A.txt", edges))
    assert result["graph_scores"]["graphs"] == 3
    assert result["graph_scores"]["greedy_ratio"] == 1
    cluster.write("X_A.txt", edges + "1, 21\n")
    assert "X_A.txt: line 11: node 21" in refused(*command, cluster.folder)
    assert "no flag about costs" in refused(*command, cluster.folder, "--method", "spo")


def test_an_arithmetic_unit_carries_products_beyond_training(cluster, remote):
    out = cluster.folder / "out"
    nalu = solvent_json("train", "examples/products.txtpb", "--out", out, *remote)
    text = (ROOT / "examples/products.txtpb").read_text().replace("NALU", "MLP")
    cluster.write("products.lp", (ROOT / "examples/products.lp").read_text())
    mlp = solvent_json("train", cluster.write("mlp.txtpb", text), *remote)
    assert nalu["graph_scores"]["value_error"] <= mlp["graph_scores"]["value_error"] / 10

    task = cluster.write("task.lp", "Maximize\n12 sold\nSubject To\nBounds\nsold <= 20\nEnd\n")
    (answer,) = solvent_json("predict", out, "--data", task, *remote)["answers"]
    assert answer["value"] == pytest.approx(240, rel=0.1)


def test_each_layer_and_aggregation_reaches_cost_prediction(cluster, remote):
    weights = set()
    for layer, aggregation in itertools.product(("PAPER", "BOTH_ENDS", "GIN"), ("SUM", "MIN")):
        job = f"""cost_prediction {{
            knapsack {{ items: 8 vary_weights: true }} evaluation {{ test_tasks: 5 }}
            network {{ gnn_layer: GNN_LAYER_{layer} aggregation: AGGREGATION_{aggregation} }} }}"""
        flags = ["--recipe", "linear", "--epochs", 10, *remote]
        result = solvent_json("train", cluster.write("job.txtpb", job), *flags)
        assert result["generalization_regret"] < 0.05
        weights.add(result["weights_sha256"])
    assert len(weights) == 6


def test_a_value_job_over_rpc(cluster):
    trainer = cluster.trainer([])
    paths = {"least_nodes": 4, "most_nodes": 8}
    job = {"shortest_paths": paths, "train_graphs": 400, "training": {"epochs": 20}}
    job["network"] = {"gnn_layer": "GNN_LAYER_BOTH_ENDS", "aggregation": "AGGREGATION_MIN"}
    job_id = rpc(trainer, "SubmitJob", spec={"value_prediction": job})["job"]["id"]
    scores = solvent_json("jobs", "watch", job_id, "--trainer", trainer.address)["graph_scores"]
    assert scores["value_error"] < scores["constant_error"] / 2

    graph = {"features": [[0, 1, 0], [0, 0, 0], [0, 0, 1]], "edges": [[0, 1, 2], [1, 2, 1.5]]}
    files = [{"name": "g.json", "text": json.dumps(graph)}]
    reply = rpc(trainer, "PredictGraphs", model={"job_id": job_id}, files=files, score=True)
    assert reply["answers"][0]["optimum"] == 3.5
