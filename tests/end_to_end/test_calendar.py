"""Times as tables give them, and lags that follow the calendar."""

import pandas as pd
import pytest
from readers import FAULTS, has_note, train, weights

from scripts.programs import solvent_json

CASES = FAULTS / "time"


def trained(case, data, out, *flags):
    folder = CASES / case
    files = ["--model", folder / "plan.lp", "--data", folder / data]
    return solvent_json("train", *files, "--epochs", 1, "--out", out, *flags)


def backtest(folder, *flags):
    files = ["--model", folder / "plan.lp", "--data", folder / "history.csv"]
    return solvent_json("backtest", *files, "--folds", 2, "--epochs", 1, *flags)


def chosen(model, data, *flags):
    result = solvent_json("predict", model, "--data", data, *flags)
    (decision,) = result["decisions"]
    return max(decision["values"], key=decision["values"].get), result


def test_missing_days_leave_lag_seven_a_week_ago():
    folder = CASES / "lag-missing-days"
    result = backtest(folder, "--lags", 7)
    assert has_note(result, "25 periods have no sample")
    # The historical mean has a regret of over 2, and so have lags that count rows.
    assert result["absolute_regret"] < 1
    plan = folder / "plan.lp"
    assert weights(plan, folder / "history.csv", "--lags", 7) == weights(
        plan, folder / "blank.csv", "--lags", 7, "--skip-incomplete"
    )


def test_each_store_has_its_own_yesterday():
    result = backtest(CASES / "lag-several-series", "--lags", 1)
    assert has_note(result, "within each 'store'")
    # Another store's costs give a regret of 2.4.
    assert result["absolute_regret"] < 1


def test_a_holiday_is_decided_and_a_spike_is_warned_of(tmp_path):
    holiday, spike, model = CASES / "holiday-dead-end", CASES / "lag-spike", tmp_path / "run"
    trained(holiday.name, "history.csv", model, "--lags", 1, "--no-test")
    plain, padded = (
        chosen(model, holiday / "tomorrow.csv", "--history", holiday / name)[1]
        for name in ("history.csv", "padded.csv")
    )
    assert plain["decisions"] == padded["decisions"]
    assert has_note(plain, "is taken to follow") and has_note(plain, "(2025-04-17)")
    usual, spiked = (
        chosen(model, spike / "fri.csv", "--history", spike / name)[1]
        for name in ("history.csv", "spike.csv")
    )
    assert has_note(spiked, "'north, 1 before' is 400, far outside")
    assert not has_note(usual, "warning")


@pytest.mark.parametrize(
    ("case", "clean", "other", "lags"),
    [
        ("newest-first-months", "iso.csv", "mon.csv", "1"),
        ("repeated-hour-lags", "history.csv", "naive.csv", "1,24"),
    ],
)
def test_other_spellings_of_the_times_give_the_same_weights(case, clean, other, lags):
    folder = CASES / case
    plan = folder / "plan.lp"
    assert weights(plan, folder / clean, "--lags", lags) == weights(
        plan, folder / other, "--lags", lags
    )


def test_months_saved_newest_first_are_decided_from_the_latest(tmp_path):
    folder, model = CASES / "newest-first-months", tmp_path / "run"
    trained(folder.name, "mon.csv", model, "--lags", 1)
    assert chosen(model, folder / "next.csv", "--history", folder / "mon.csv")[0] == "south"


def test_a_date_and_a_time_order_the_rows_together(tmp_path):
    folder = CASES / "date-and-time-columns"
    shuffled = tmp_path / "shuffled.csv"
    pd.read_csv(folder / "history.csv").sample(frac=1, random_state=0).to_csv(shuffled, index=False)
    result = train(folder / "plan.lp", shuffled, "--lags", 1)
    assert has_note(result, "counted in hours")
    assert result["weights_sha256"] == weights(
        folder / "plan.lp", folder / "history.csv", "--lags", 1
    )


def test_one_instant_gives_one_decision(tmp_path):
    folder, model = CASES / "utc-at-predict", tmp_path / "run"
    trained(folder.name, "history.csv", model)
    assert chosen(model, folder / "local.csv")[0] == chosen(model, folder / "utc.csv")[0] == "north"
