"""These tests run in the tools' own environment; ../test_modelling_tools.py starts them."""

from pathlib import Path

import pytest

import solvent

HISTORY = Path(__file__).parents[2] / "fixtures/faults/exports/numbered-names/history.csv"
QUICK = {"recipe": "linear", "epochs": 3, "progress": False}


@pytest.fixture(scope="session")
def client():
    with solvent.Client(threads=1) as started:
        yield started


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def optimum(client):
    return lambda *arguments: client.solve(*arguments).objectives[0]


@pytest.fixture
def refused():
    def check(model, words):
        with pytest.raises(solvent.BadInput, match=words):
            solvent.as_program(model)

    return check


@pytest.fixture
def has_the_squares(client):
    """For tasks that minimize (x - 3)^2 + (x - y)^2 + y^2 less its constant, over [0, 9]."""

    def check(*tasks):
        for task in tasks:
            assert client.solve(task).values[0] == pytest.approx([2, 1]), task

    return check


@pytest.fixture
def trains_as_its_file_does(client):
    """For the model of export.py, which has written plan.lp."""

    def check(model, names):
        assert sorted(solvent.as_program(model).variable_names) == sorted(names)
        held, exported = (client.train(task, HISTORY, **QUICK) for task in (model, "plan.lp"))
        assert held.result.weights_sha256 == exported.result.weights_sha256
        assert client.solve(model).objectives == client.solve("plan.lp").objectives
        decision = held.predict(HISTORY, model)[0]
        assert sorted(decision.values[name] for name in names) == sorted(decision.values.values())

    return check


@pytest.fixture
def finds_days(client):
    """For a task that takes one of x on 1, 2 and 3 March 2026, and maximizes."""

    def check(task, spelling="x[2026-03-0{}]"):
        rain = [(7 * i % 40) / 40 for i in range(40)]
        gains = {spelling.format(day): [r * r / 10 + day % 3 for r in rain] for day in (1, 2, 3)}
        (decision,) = client.train(task, {"rain": rain} | gains, **QUICK).predict({"rain": 0.5})
        assert decision.values == dict(zip(gains, [0, 1, 0], strict=True))
        assert decision.values["x[2026-03-02T00:00]"] == 1

    return check
