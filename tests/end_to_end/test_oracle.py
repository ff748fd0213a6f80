"""A user's own function as the solver: with a private trainer, and as a cluster's worker."""

import os
import sys
import time
import warnings

import numpy as np
import pytest
import torch
from helpers import grpcurl, rpc, until
from python_client import (
    CHOICES,
    QUICK,
    WEIGHTS,
    best_choices,
    frame_of,
    history,
    run,
    user_variables,
)
from test_access import TOKEN, keys  # noqa: F401

from scripts.programs import BUILD, ROOT, solvent_json
from scripts.programs import solvent as command

NAMES = [f"x{j}" for j in range(len(WEIGHTS))]
VALUES = history(30)[1]


@pytest.fixture(scope="module")
def private(solvent, site, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{BUILD / 'bin'}:{os.environ['PATH']}")
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        with solvent.Client(threads=2) as started:
            yield started


@pytest.fixture
def oracle(solvent):
    return lambda solve, **more: solvent.Oracle(solve, variable_names=NAMES, maximize=True, **more)


def exact():
    """A closure is copied by its code. A function of this module would bring PyTorch along."""
    choices, weights = CHOICES, WEIGHTS

    def pack(values, data=None):
        fitting = choices[choices @ weights <= (data["capacity"] if data else 12)]
        return fitting[(fitting @ values).argmax()]

    return pack


def test_it_trains_as_the_same_program_does_and_a_stored_model_names_it(
    solvent, private, oracle, knapsack, tmp_path
):
    table, packer = frame_of(*history()), oracle(exact())
    model, twin = (private.train(task, table, **QUICK) for task in (packer, knapsack()))
    assert model.result.weights_sha256 == twin.result.weights_sha256
    assert model.result.regrets == twin.result.regrets
    today = table.iloc[:5, :3]
    expected = [one.values for one in twin.predict(today)]
    assert [one.values for one in model.predict(today, explain=True)] == expected

    model.save(tmp_path / "run")
    today.to_csv(tmp_path / "today.csv", index=False)
    done = command("predict", tmp_path / "run", "--data", tmp_path / "today.csv")
    assert (
        "solved by the oracle 'pack', and there is no worker in reach that runs it" in done.stderr
    )
    with solvent.Client(threads=1) as other:
        assert [
            one.values for one in other.load(tmp_path / "run", packer).predict(today)
        ] == expected


def test_a_backtest_and_a_retraining_give_each_sample_its_own_data(solvent, private, oracle):
    features, values = history(120)
    table = frame_of(features, values)
    table["rhs:capacity"] = capacities = 6 + np.arange(len(table)) % 9
    packer = oracle(exact(), data={"capacity": 12}, seconds=0)
    model = private.backtest(packer, table, folds=2, epochs=2, progress=False)
    optima = [best_choices(v[None], c)[0] @ v for v, c in zip(values, capacities, strict=True)]
    assert model.result.regrets.mean_optimum == pytest.approx(np.mean(optima[60:]))
    assert private.retrain(model, table, progress=False).oracle is packer
    with pytest.raises(solvent.BadInput, match="add a column rhs:capacity"):
        private.train(packer, table.rename(columns={"rhs:capacity": "capacity"}))


def test_a_loss_and_the_regret_equal_those_of_the_same_program(solvent, private, oracle, knapsack):
    from solvent.torch import Loss

    packer, guess = oracle(exact(), data={"capacity": 12}), VALUES[::-1].copy()
    capacities = range(5, 5 + len(VALUES))
    figures = []
    for one, each in [
        (packer, [packer.with_data(capacity=c) for c in capacities]),
        (knapsack(), list(map(knapsack, capacities))),
    ]:
        predicted = torch.tensor(guess, requires_grad=True)
        loss = Loss(private, one)
        (loss(predicted, VALUES) + loss(predicted, VALUES, programs=each)).backward()
        figures.append(
            [*predicted.grad.ravel(), *solvent.regret(private, each, guess, VALUES).values]
        )
    assert figures[0] == pytest.approx(figures[1])


def test_a_function_that_is_defined_again_takes_the_place_of_its_namesake(private, oracle):
    for level in (1, 2):
        solutions = private.solve(oracle(lambda _, level=level: {"x1": level}), VALUES[0])
        assert solutions.values.tolist() == [[0, level, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    ("solve", "words"),
    [
        (
            lambda _: 1 / 0,
            r"raised ZeroDivisionError: division by zero \(test_oracle.py, line \d+\)",
        ),
        (lambda _: os.kill(os.getpid(), 11), "crashed with the signal 'Segmentation fault'"),
        (lambda _: sys.exit(3), "crashed with exit status 3"),
        (lambda _: None, "returned None; a solution is 6 finite numbers"),
        (lambda values: (values, 7), "returned a tuple that is no array of numbers"),
        (lambda values: values[1:], r"returned an array of shape \(5,\)"),
        (lambda values: values * np.nan, "returned nan for x0"),
        (lambda _: {"y": 1}, "returned a value for 'y', which is no variable"),
    ],
)
def test_a_broken_function_is_named_with_its_fault(solvent, private, oracle, solve, words):
    with pytest.raises(solvent.SolventError, match=f"the oracle 'lambda' {words}"):
        private.solve(oracle(solve), VALUES)


def test_faults_that_pass_change_no_weight_and_a_failed_job_goes_on(
    solvent, private, oracle, knapsack, tmp_path, capsys
):
    pack, table, calls = exact(), frame_of(*history()), []
    broken = tmp_path / "broken"

    def unsteady(values):
        calls.append(None)
        if len(calls) % 50 == 0 or (len(calls) > 400 and broken.exists()):
            raise RuntimeError("no licence is free")
        if len(calls) == 901:
            os._exit(1)
        return pack(values)

    broken.touch()
    with pytest.raises(solvent.SolventError, match="no licence is free"):
        private.train(oracle(unsteady), table, **QUICK)
    broken.unlink()
    model = private.train(oracle(unsteady), table, **QUICK)
    assert "going on with job" in capsys.readouterr().err
    twin = private.train(knapsack(), table, **QUICK)
    assert model.result.weights_sha256 == twin.result.weights_sha256


def test_a_time_limit_stops_a_call_that_hangs(private, oracle):
    def slow(values):
        time.sleep(1000 * (values[0] < 0))
        return values > 0

    solutions = private.solve(oracle(slow), [-VALUES[0], VALUES[0], VALUES[1]], time_limit=3)
    assert solutions.statuses == ["LIMIT", "OPTIMAL", "OPTIMAL"]


def test_a_decision_that_beats_a_heuristic_becomes_the_optimum(solvent, private, oracle):
    weights = WEIGHTS

    def greedy(values):
        taken = np.zeros(len(values))
        for j in np.argsort(-values):
            taken[j] = taken @ weights + weights[j] <= 12
        return taken

    guess = np.tile([9, 1, 1, 9, 1, 9.0], (len(VALUES), 1))
    ours, its = (
        np.array([greedy(g) @ v for g, v in zip(c, VALUES, strict=True)]) for c in (guess, VALUES)
    )
    with pytest.warns(solvent.SolventWarning, match=f"^{(ours > its).sum()} times a decision beat"):
        regret = solvent.regret(private, oracle(greedy), guess, VALUES)
    assert regret.optima == pytest.approx(np.maximum(ours, its))

    with pytest.warns(solvent.SolventWarning, match="times a decision beat the oracle's answer"):
        result = private.train(oracle(greedy), frame_of(*history()), **QUICK).result
    for regrets in (result.regrets, result.baselines.mean, result.baselines.ridge):
        assert regrets.mean_optimum == pytest.approx(result.regrets.mean_optimum)
        assert regrets.absolute_regret == pytest.approx(
            regrets.mean_optimum - regrets.mean_objective
        )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"carry": "x0=upper:x1"},
            "joins the tasks of several periods into one, and the oracle 'pack' has no matrix",
        ),
        ({"recourse": "x0"}, "has no matrix"),
        ({"uncertain": "upper:x0"}, "has no matrix"),
        ({"cvar": 0.9}, "has no matrix"),
        ({"method": "explicit"}, "to a GNN"),
        ({"gap": 0.1}, "takes no relaxation, engine, gap or node limit"),
        ({"sense": "minimize"}, "cannot turn an oracle round"),
        ({"loss": "exact-regret"}, "needs decisions that move smoothly"),
        ({}, "nothing can set its bounds"),
    ],
)
def test_what_needs_a_matrix_is_refused(solvent, private, oracle, options, words):
    table = frame_of(*history()).assign(**({} if options else {"upper:x0": 0}))
    with pytest.raises(solvent.BadInput, match=words), warnings.catch_warnings(action="ignore"):
        private.train(oracle(exact()), table, **options)


SERVER = """
import sys
sys.path[:0] = [{site!r}, {tests!r}, {root!r}]
import solvent
from python_client import best_choices
names = [f"x{{j}}" for j in range(6)]
solve = lambda values: best_choices(values[None])[0]
pack = solvent.Oracle(solve, variable_names=names, maximize=True, name="pack")
solvent.serve(pack, sys.argv[1], processes=1, **{options!r})
"""


def start_server(cluster, site, address, **options):
    paths = {"site": site, "tests": ROOT / "tests/end_to_end", "root": ROOT}
    text = SERVER.format(options=options, **{name: str(path) for name, path in paths.items()})
    return cluster.start(sys.executable, cluster.write("serve.py", text), address)


def test_a_guarded_worker_takes_only_its_own_tasks_and_a_job_outlasts_it(
    solvent,
    cluster,
    site,
    oracle,
    knapsack,
    keys,  # noqa: F811
):
    files = {
        "tls_cert": keys / "ours.pem",
        "tls_key": keys / "ours.key",
        "token_file": keys / "token",
    }
    address, health = cluster.reserve_address(), cluster.reserve_address()
    options = {name: str(path) for name, path in files.items()} | {"health": health}
    server = start_server(cluster, site, address, **options)
    run(BUILD / "bin/solvent-health", health)
    call = ["-import-path", ROOT / "proto", "-proto", "solvent/v1/solver_service.proto"]
    for header, words in [("wrong", "Unauthenticated"), (TOKEN, '"oracle": "pack"')]:
        flags = [*call, "-cacert", keys / "ca.pem", "-H", f"authorization: Bearer {header}"]
        done = grpcurl(address, "solvent.v1.SolverService/SolveBatches", request={}, flags=flags)
        assert words in done.stdout + done.stderr

    worker = cluster.worker(*(f"--{name.replace('_', '-')}={path}" for name, path in files.items()))
    access = ["--worker-tls-ca", keys / "ca.pem", "--worker-token-file", keys / "token"]
    trainer = cluster.trainer([worker.address, address], *access)
    table = frame_of(*history())
    table.to_csv(cluster.folder / "table.csv", index=False)
    oracle(print, name="pack").save(cluster.folder / "pack.oracle")
    with solvent.Client(trainer.address) as client:
        twin = client.train(knapsack(), table, **QUICK)
        solved = {
            one.get("oracle"): one.get("solves") for one in rpc(trainer, "GetStatus")["workers"]
        }
        assert solved.get("pack") is None

        job = client.submit(oracle(print, name="pack"), table, recipe="linear", epochs=20)
        assert server.stop() == 0
        until(lambda: job.get().progress.waiting_for_workers)
        start_server(cluster, site, address, **options)
        assert job.wait(False).result.weights_sha256 == twin.result.weights_sha256
        with pytest.raises(solvent.SolventError, match="has other variables, data or sense"):
            client.solve(solvent.Oracle(print, variable_names=NAMES, name="pack"), VALUES)
    flags = ["--model", cluster.folder / "pack.oracle", "--data", cluster.folder / "table.csv"]
    result = solvent_json(
        "train", *flags, "--recipe=linear", "--epochs=20", "--trainer", trainer.address
    )
    assert result["weights_sha256"] == twin.result.weights_sha256


def test_the_delivery_example_drives_one_tour_through_all_its_stops(site, tmp_path):
    script = ROOT / "examples/delivery/tour.py"
    output = run(
        sys.executable, script, "--days=30", env=user_variables(site, tmp_path), cwd=tmp_path
    )
    roads = [set(road.split("_")[1:]) for road in output.split("today:")[1].split()]
    stop = "0"
    for _ in range(30):
        roads.remove(road := next(road for road in roads if stop in road))
        (stop,) = road - {stop}
    assert (stop, roads) == ("0", [])
