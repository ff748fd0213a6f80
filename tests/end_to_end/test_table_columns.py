"""Which columns and rows of a table are learned from."""

import random

from readers import FAULTS, has_note, refusal, train, weights, write

PLAN = "Maximize\n x + y\nSubject To\n x + y <= 1\nEnd\n"
CAMPING = FAULTS / "tables" / "containers" / "plan.lp"
CLEAN = FAULTS / "tables" / "containers" / "clean.csv"


def test_a_price_that_no_variable_uses_is_left_out_with_a_note(tmp_path):
    draws = random.Random(0)
    days = [[round(draws.uniform(1, 9), 2) for _ in range(4)] for _ in range(20)]
    model = write(tmp_path / "plan.lp", [PLAN])
    costs = write(tmp_path / "map.csv", ["variable,cost", "x,price1", "y,price2"])

    def wide(prices):
        rows = [",".join(str(day[i]) for i in [3, *prices]) for day in days]
        return [",".join(["wind", *(f"price{i}" for i in prices)]), *rows]

    def long(prices):
        rows = [f"{n},price{i},{day[3]},{day[i]}" for n, day in enumerate(days) for i in prices]
        return ["sample,variable,wind,cost", *rows]

    for table in (wide, long):
        clean, extra = (
            train(model, write(tmp_path / "t.csv", lines), "--cost-map", costs)
            for lines in (table([1, 2]), table([0, 1, 2]))
        )
        assert extra["weights_sha256"] == clean["weights_sha256"]
        assert any(note.endswith("so they are left out: price0") for note in extra["notes"])


def history(tmp_path, extra, value_of):
    header, *rows = CLEAN.read_text().splitlines()
    lines = [f"{row},{value_of(row.split(','))}" for row in rows]
    return write(tmp_path / "history.csv", [f"{header},{extra}", *lines])


def test_a_copy_of_a_cost_is_refused_unless_it_is_named_as_a_feature(tmp_path):
    table = history(tmp_path, "realized", lambda cells: cells[4])
    assert "'realized' equals the column 'tent'" in refusal(CAMPING, table)
    assert has_note(train(CAMPING, table, "--feature", "realized"), "numeric features: realized")

    lines = (FAULTS / "tables" / "market-exports" / "clean_long.csv").read_text().splitlines()
    copied = [f"{lines[0]},paid", *(f"{line},{line.split(',')[-1]}" for line in lines[1:])]
    assert "'paid' equals the column 'cost'" in refusal(CAMPING, write(table, copied))


def test_a_misspelled_cost_is_refused(tmp_path):
    table = write(tmp_path / "t.csv", [CLEAN.read_text().replace("stove", "stvoe")])
    assert "'stvoe' is nearly the variable 'stove'" in refusal(CAMPING, table)
    assert has_note(train(CAMPING, table, "--feature", "stvoe"), "2 costs")


def test_dates_put_the_samples_in_order(tmp_path):
    lines = (FAULTS / "tables" / "market-exports" / "clean_long.csv").read_text().splitlines()
    newest_first = train(CAMPING, write(tmp_path / "a.csv", [lines[0], *lines[:0:-1]]))
    assert has_note(newest_first, "in order of 'sample'")
    assert newest_first["weights_sha256"] == weights(CAMPING, write(tmp_path / "b.csv", lines))

    header, *rows = (
        history(tmp_path, "booked", lambda cells: cells[0].replace("-03-", "-01-"))
        .read_text()
        .splitlines()
    )
    two_dates = write(tmp_path / "c.csv", [header, *reversed(rows)])
    assert "--time-column" in refusal(CAMPING, two_dates)
