"""The Python client, as pip installs it outside the checkout."""

import os
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from helpers import endless_job
from python_client import QUICK, WEIGHTS, best_choices, frame_of, history, pip, run, user_variables
from readers import FAULTS
from test_access import identity, keys  # noqa: F401

from scripts.programs import ROOT, solvent_json


def test_it_trains_and_predicts_when_installed_from_a_git_url(tmp_path):
    repository = tmp_path / "repository"
    for folder in ("python", "proto", "docs"):
        shutil.copytree(ROOT / folder, repository / folder)
    for file in ("pyproject.toml", "CMakeLists.txt", ".gitignore"):
        shutil.copy(ROOT / file, repository)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        run("git", *words, cwd=repository)
    pip("install", f"git+{repository.as_uri()}", "--target", tmp_path / "site")
    script = """
import sys
sys.modules.update(pandas=None, scipy=None, torch=None)  # They are optional.
import numpy as np, solvent
either = solvent.Program([[1, 1]], row_lower=1, row_upper=1)
x = np.linspace(-1, 1, 50)[np.arange(50) * 7 % 50, None]
model = solvent.Client().train(either, solvent.Arrays(x, 2 + np.sin(x) * [1, -1]))
print(model.predict(np.array([[-0.5], [0.5]])).to_numpy().tolist())
"""
    variables = user_variables(tmp_path / "site", tmp_path)
    output = run(sys.executable, "-c", script, cwd=tmp_path, env=variables)
    assert output == "[[1.0, 0.0], [0.0, 1.0]]\n"


def test_the_installed_package_passes_strict_type_checks(site, tmp_path):
    # Reading PyTorch's types would take a minute.
    (tmp_path / "mypy.ini").write_text(
        "[mypy]\nstrict = True\ndisallow_subclassing_any = False\n"
        "[mypy-cloudpickle.*,grpc.*,pandas.*,pyarrow.*,pulp.*,pyomo.*,highspy.*,linopy.*]\n"
        "ignore_missing_imports = True\n"
        "follow_imports = skip\n"
        "[mypy-torch.*]\nfollow_imports = skip\nfollow_imports_for_stubs = True\n"
        "[mypy-solvent.v1.*]\nignore_errors = True\n"
    )
    assert (site / "solvent/py.typed").exists()
    run("mypy", "-p", "solvent", cwd=tmp_path, env=os.environ | {"MYPYPATH": str(site)})


def test_arrays_frames_and_files_give_the_same_weights(solvent, client, knapsack, tmp_path):
    features, costs = history()
    frame = frame_of(features, costs)
    frame.to_csv(tmp_path / "history.csv")
    frame.to_parquet(tmp_path / "history.parquet")
    (tmp_path / "knapsack.mps").write_text(knapsack().to_mps())
    sparse = scipy.sparse.coo_array
    ways = [
        (knapsack(), solvent.Arrays(features, costs)),
        (knapsack(matrix=sparse(WEIGHTS[None])), solvent.Arrays(sparse(features), costs)),
        (knapsack(), frame),
        (knapsack(), {name: frame[name] for name in frame}),
        (tmp_path / "knapsack.mps", solvent.Arrays(features, costs)),
        (str(tmp_path / "knapsack.mps"), tmp_path / "history.parquet"),
    ]
    weights = {client.train(*way, **QUICK).result.weights_sha256 for way in ways}
    files = ["--model", tmp_path / "knapsack.mps", "--data", tmp_path / "history.csv"]
    by_command = solvent_json("train", *files, "--recipe", "linear", "--epochs", 20)
    assert weights == {by_command["weights_sha256"]}


def test_a_model_predicts_scores_and_travels(solvent, client, knapsack, tmp_path, capsys):
    features, costs = history()
    data = solvent.Arrays(features, costs)
    assert client.dry_run(knapsack(), data).data.training_samples == 160
    model = client.train(knapsack(), data, recipe="linear", epochs=20)
    assert "[##########] succeeded" in capsys.readouterr().err

    for capacity, task in ((12, None), (17, knapsack(17))):
        decisions = model.predict(features[:20], task)
        predicted = np.array([list(decision.costs.values()) for decision in decisions])
        assert (decisions.to_numpy() == best_choices(predicted, capacity)).all()
    scored = model.evaluate(solvent.Arrays(features[180:], costs[180:]))
    assert scored.regrets.base_regret == pytest.approx(model.result.regrets.base_regret)

    model.save(tmp_path / "run")
    days = frame_of(features, costs)[:2].set_index(pd.Index(["mon", "tue"], name="sample"))
    decisions = client.load(tmp_path / "run").predict(days)
    assert decisions == model.predict(days)
    assert decisions.to_frame().loc["tue"].to_dict() == decisions[1].values
    days.to_csv(tmp_path / "days.csv")
    by_command = solvent_json("predict", tmp_path / "run", "--data", tmp_path / "days.csv")
    assert [one["costs"] for one in by_command["decisions"]] == [one.costs for one in decisions]


def test_features_for_each_cost(solvent, client, knapsack):
    features = np.random.default_rng(0).uniform(1, 2, size=(100, len(WEIGHTS), 1))
    # An exact multiple of a cost would be refused as a copy of it.
    costs = np.round(3 * features[..., 0] + features[..., 0] ** 2 / 100, 3)
    model = client.train(knapsack(), solvent.Arrays(features, costs), progress=False, epochs=2)
    assert (model.predict(features[:10]).to_numpy() == best_choices(costs[:10])).all()


def test_a_program_survives_its_model_file(solvent, client, tmp_path):
    program = solvent.Program(
        [[1, 0.1, 0, 0], [0, 1, -2, 0], [1, 1, 1, 0], [3, 0, 1e-7, 0]],
        row_lower=[-np.inf, 1, 2, -4],
        row_upper=[5, np.inf, 2, 4],
        lower=[-np.inf, -3, 0, -np.inf],
        upper=[np.inf, -1, np.inf, 0.1],
        integer=[False, True, True, False],
        objective=[1, 0, -1 / 3, 0],
        constant=7,
        maximize=True,
        variable_names=["flow[a,b]", "set", "größe", "unused"],
        row_names=["objective", "floor", "balance", "band"],
    )
    (tmp_path / "all.mps").write_text(program.to_mps())
    assert client.read_program(tmp_path / "all.mps").milp == program.milp


def test_batch_solves_agree_with_enumeration(solvent, client, knapsack, monkeypatch):
    values = np.random.default_rng(1).normal(1, 1, size=(300, len(WEIGHTS)))
    monkeypatch.setattr(solvent.solves, "REQUEST_BYTES", 5000)
    solutions = client.solve(knapsack(), values)
    assert (solutions.values == best_choices(values)).all()
    assert solutions.objectives == pytest.approx((values * solutions.values).sum(axis=1))

    endless = solvent.Program(-WEIGHTS[None], row_upper=0, maximize=True)
    mixed = client.solve([knapsack(5), knapsack(-1), endless], np.ones((3, len(WEIGHTS))))
    assert mixed.statuses == ["OPTIMAL", "INFEASIBLE", "UNBOUNDED"]
    assert mixed.objectives[0] == 2
    assert np.isnan(mixed.values[1:]).all()
    assert client.solve(knapsack(1), np.ones(len(WEIGHTS)), relax=True).objectives == [0.5]


def test_the_spo_plus_loss_matches_its_definition_and_trains(client, knapsack):
    import torch

    from solvent.torch import SPOPlus

    features, costs = history(64)
    guess = np.random.default_rng(2).normal(8, 3, size=costs.shape)
    capacities = [9, 12] * 32
    best, found = (
        np.vstack([best_choices(row[None], c) for row, c in zip(values, capacities, strict=True)])
        for values in (costs, 2 * guess - costs)
    )
    predicted = torch.tensor(guess, requires_grad=True)
    programs = [knapsack(capacity) for capacity in capacities]
    losses = SPOPlus(client, reduction="none")(predicted, torch.tensor(costs), programs=programs)
    losses.sum().backward()
    assert losses.detach().numpy() == pytest.approx(((2 * guess - costs) * (found - best)).sum(1))
    assert (predicted.grad.numpy() == 2 * (found - best)).all()

    torch.manual_seed(0)
    network, loss = torch.nn.Linear(3, len(WEIGHTS)), SPOPlus(client, knapsack())
    optimizer = torch.optim.Adam(network.parameters(), lr=0.1)
    solutions, seen = client.solve(knapsack(), costs).values, []
    for _ in range(100):
        optimizer.zero_grad()
        seen.append(loss(network(torch.tensor(features).float()), costs, solutions))
        seen[-1].backward()
        optimizer.step()
    assert seen[-1] < seen[0] / 10


def test_mistakes_are_named(solvent, client, knapsack):
    features, costs = history(20)
    data = solvent.Arrays(features, costs)
    for mistake, words in [
        (lambda: client.train(knapsack(), solvent.Arrays(features, costs[:, 1:])), r"\(20, 5\)"),
        (lambda: client.train(knapsack(), data, epochs=0), "epochs"),
        (
            lambda: client.train(knapsack(), data, recipe="best"),
            "recipe cannot be 'best'; give 'auto'",
        ),
        (lambda: client.train(knapsack(-1), data), "program.mps is infeasible"),
        (lambda: client.solve(knapsack(), [[np.nan] * 6]), "row 0 of the objectives"),
        (lambda: client.solve(knapsack(), costs, gap=2), "^gap is 2"),
        (lambda: solvent.Program([[1, 2]], upper=[1, 2, 3]), "upper has shape"),
        (lambda: solvent.Program([[1]], variable_names=["a b"]), "spaces"),
    ]:
        with pytest.raises(solvent.BadInput, match=words):
            mistake()
    with pytest.raises(TypeError, match="unknown option 'epoch'"):
        client.train(knapsack(), data, epoch=3)
    with pytest.raises(FileNotFoundError):
        client.train("no-such-model.lp", data)
    with pytest.raises(solvent.SolventError) as caught:
        client.job("0123456789ab").wait()
    assert caught.value.code == "NOT_FOUND"


def test_a_cancelled_job_is_an_error(solvent, client):
    job = client.submit(spec=endless_job())
    with pytest.raises(solvent.SolventError, match="was cancelled"):
        job.wait(progress=lambda _: job.cancel())
    job.delete()


def test_waiting_outlasts_a_restart_of_the_trainer(solvent, cluster, knapsack):
    first = cluster.trainer([])
    client = solvent.Client(first.address)
    job = client.submit(knapsack(), solvent.Arrays(*history()), recipe="linear", epochs=500)

    def restart_once(state):
        if len(cluster.servers) == 1:
            assert not state.HasField("result")
            first.kill()
            cluster.trainer([], listen=first.address)

    assert job.wait(restart_once).result.weights_sha256


def test_certificates_and_tokens(solvent, cluster, knapsack, keys):  # noqa: F811
    guards = [*identity(keys), "--tls-client-ca", keys / "ca.pem", "--token-file", keys / "token"]
    address = cluster.trainer([], *guards).address
    tls = {"tls_ca": keys / "ca.pem", "tls_cert": keys / "ours.pem", "tls_key": keys / "ours.key"}
    client = solvent.Client(address, token_file=keys / "token", **tls)
    assert client.solve(knapsack()).statuses == ["OPTIMAL"]
    with pytest.raises(solvent.SolventError, match="token"):
        solvent.Client(address, **tls).solve(knapsack())


def test_the_manuals_examples_run(site, tmp_path):
    shutil.copytree(ROOT / "examples/tutorial", tmp_path, dirs_exist_ok=True)
    pages = "".join(
        (ROOT / "docs/guides" / name).read_text()
        for name in ("python.md", "pytorch.md", "oracles.md")
    )
    script = "".join(re.findall(r"```python\n(.*?)```", pages, re.S))
    variables = user_variables(site, tmp_path)
    assert "2026-02-01" in run(sys.executable, "-c", script, cwd=tmp_path, env=variables)
    assert (tmp_path / "run/report.html").exists()


def test_the_options_for_reading_files_reach_the_trainer(solvent, client, tmp_path):
    lost, tables = FAULTS / "exports" / "sense-lost", FAULTS / "tables"
    camping, clean = tables / "containers" / "plan.lp", tables / "containers" / "clean.csv"

    def weights(task, data, **options):
        return client.train(task, data, **QUICK, **options).result.weights_sha256

    with pytest.raises(solvent.BadInput, match="signs oppose"):
        weights(lost / "python-mip.lp", clean)
    shutil.copy(lost / "python-mip.lp", tmp_path)
    assert weights(tmp_path, clean, sense="maximize") == weights(lost / "clean.lp", clean)

    twin = weights(camping, clean)
    dated = pd.read_csv(clean, index_col="day", parse_dates=True).rename_axis(None)
    assert weights(camping, dated) == twin
    assert weights(camping, tables / "containers" / "spark.parquet") == twin
    assert weights(camping, tables / "containers" / "utf16.txt", encoding="utf-16") == twin
    with pytest.raises(solvent.BadInput, match="no sheet 'June'"):
        weights(camping, tables / "containers" / "book.xlsx", sheet="June")
    assert weights(camping, dated.assign(paid=dated["tent"]), feature_columns=["paid"]) != twin

    gappy = tables / "market-exports" / "dst_empty_cost.csv"
    model = client.train(camping, gappy, skip_incomplete=True, **QUICK)
    assert (
        len(model.predict(tables / "thousands-points" / "points.csv", decimal_mark="comma")) == 30
    )
    with pytest.warns(UserWarning, match="of the 29 samples"):
        model.evaluate(gappy, skip_incomplete=True)
