"""Which columns and rows of a table are learned from."""

import random

from scripts.programs import solvent_json

PLAN = "Maximize\n x + y\nSubject To\n x + y <= 1\nEnd\n"


def train(*arguments):
    return solvent_json("train", "--recipe", "linear", "--epochs", 1, *arguments)


def write(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return path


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
            train("--model", model, "--cost-map", costs, "--data", write(tmp_path / "t.csv", lines))
            for lines in (table([1, 2]), table([0, 1, 2]))
        )
        assert extra["weights_sha256"] == clean["weights_sha256"]
        assert any(note.endswith("so they are left out: price0") for note in extra["notes"])
