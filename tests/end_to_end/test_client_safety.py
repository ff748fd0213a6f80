"""The Python client meets the same scores and refusals as the command line."""

import math
from concurrent.futures import ThreadPoolExecutor
from statistics import mean

import grpc
import pandas as pd
import pytest
import trading
from python_client import QUICK


@pytest.fixture
def train(client, cluster):
    def run(text=None, **options):
        task = cluster.write("trade.lp", text or trading.program())
        cost_map = cluster.write("map.csv", trading.COST_MAP)
        history = pd.DataFrame(trading.days(200))
        return client.train(task, history, cost_map=cost_map, **QUICK, **options)

    return run


def test_scores_are_in_money_and_leave_out_training_samples(train):
    model, rows = train(), trading.days(200)
    decisions = model.predict(pd.DataFrame(rows[180:]))
    earned = mean(trading.earned(r, d.values) for r, d in zip(rows[180:], decisions, strict=True))
    assert model.result.regrets.mean_objective == pytest.approx(earned)
    assert mean(d.expected_objective for d in decisions) == pytest.approx(earned, rel=0.3)
    with pytest.warns(UserWarning, match="trained on 180 of the 200 samples"):
        result = model.evaluate(pd.DataFrame(rows))
    assert result.regrets.mean_objective == pytest.approx(earned)
    with pytest.warns(UserWarning, match="trained on 50 of the 50 samples"):
        result = model.evaluate(pd.DataFrame(rows[:50]))
    assert math.isnan(result.regrets.total_regret)
    assert result.trained_on.regrets.total_regret > 0


def test_ambiguous_samples_are_refused(solvent, train, cluster):
    model, day = train(), pd.DataFrame(trading.days(1))
    with pytest.raises(solvent.BadInput, match="rhs:stock"):
        model.predict(day.drop(columns="rhs:stock"))
    assert model.predict(day.drop(columns="rhs:stock"), cluster.folder / "trade.lp")
    with pytest.warns(solvent.SolventWarning, match="'load' is 250000, far outside"):
        assert model.predict(day.assign(load=250_000))[0].status == "REFUSED"
    with pytest.warns(solvent.SolventWarning, match="far outside"):
        (decision,) = model.predict(day.assign(load=250_000), allow_extrapolation=True)
    assert "far outside" in decision.notes[0]


def test_a_fee_needs_a_choice(solvent, train, cluster):
    fee = trading.program(trading.FEE_ON_SALES)
    with pytest.raises(solvent.BadInput, match="no prices under the cost map explain"):
        train(fee)
    model = train(fee, known_costs="keep")
    optimum = mean(map(trading.best, trading.days(200)[180:]))
    assert model.result.regrets.mean_optimum == pytest.approx(optimum)
    new = pd.DataFrame(trading.days(200)[180:])
    replaced = model.evaluate(new, cluster.folder / "trade.lp", known_costs="replace")
    assert replaced.regrets.mean_optimum > optimum + 1


def test_save_moves_an_earlier_model_aside(train, tmp_path):
    first, second = train(seed=1), train(seed=2)
    for model in (first, second, second):
        model.save(tmp_path)
    assert (tmp_path / "model.pb").read_bytes() == second.to_bytes()
    assert [path.read_bytes() for path in tmp_path.glob("earlier/*/model.pb")] == [first.to_bytes()]


def test_a_refusal_with_a_code_is_not_tried_again_whatever_its_words(solvent):
    calls = []

    def answer(request, context):
        calls.append(request)
        if len(calls) > 1:
            context.set_trailing_metadata([("solvent-error-code", "no-worker")])
        context.abort(grpc.StatusCode.UNAVAILABLE, "not now")

    methods = {"GetJob": grpc.unary_unary_rpc_method_handler(answer)}
    handler = grpc.method_handlers_generic_handler("solvent.v1.TrainerService", methods)
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with pytest.raises(solvent.SolventError, match=r"^not now$"):
            solvent.Client(f"127.0.0.1:{port}").job("any").get()
    finally:
        server.stop(None)
    assert len(calls) == 2
