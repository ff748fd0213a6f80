"""Tables as spreadsheets, databases and markets save them."""

import gzip
import json
import os
import pty
import subprocess

import pandas
import pytest
from readers import (
    FAULTS,
    QUICK,
    has_note,
    refusal,
    refused,
    train,
    weights,
    write,
)
from workbooks import Xml, write_workbook

from scripts.programs import BARE_ENVIRONMENT, SOLVENT, solvent, solvent_json

TABLES = FAULTS / "tables"
PLAN, CLEAN = TABLES / "containers" / "plan.lp", TABLES / "containers" / "clean.csv"


@pytest.mark.parametrize(
    "case",
    [
        "containers/h.csv.gz",
        "containers/spark.parquet",
        "containers/book.xlsx",
        "containers/r_table.tsv",
        "containers/utf16.txt --encoding utf-16",
        "containers/cp1252.csv --encoding cp1252",
        "dates-dropped/dtindex.csv",
        "dates-dropped/dtindex.parquet",
        "dates-dropped/mtu2.csv",
        "dates-dropped/utcword.csv",
        "decomposed-labels/nfd.csv",
        "market-exports/mtu.csv --time-column day",
        "parquet-delta/duckdb_v2.parquet",
        "thousands-points/points.csv --decimal-mark comma",
        "total-and-order/newest_first.csv",
    ],
)
def test_a_table_trains_and_decides_as_its_clean_twin(case, tmp_path):
    name, *flags = case.split()
    table = TABLES / name
    (twin,) = table.parent.glob("clean.[cp]*")
    assert weights(PLAN, table, *flags, "--out", tmp_path) == weights(PLAN, twin)
    saved_as = [] if "--time-column" in flags else flags
    assert solvent_json("predict", tmp_path, "--data", table, *saved_as)["decisions"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "containers/cp1252.csv",
            "line 4 is not UTF-8 text; save the file as UTF-8, or give its --encoding",
        ),
        ("containers/utf16.txt", "--encoding"),
        (
            "thousands-points/points.csv",
            "'2.443' may have a decimal point or a thousands separator",
        ),
        ("long-ids/expands.parquet", "expands to more than the trainer's --max-upload-mb"),
    ],
)
def test_a_refusal_names_the_way_out(name, words):
    assert words in refusal((TABLES / name).parent / "plan.lp", TABLES / name)


def test_a_markets_marks_for_no_value_are_missing_values(tmp_path):
    folder = TABLES / "market-exports"
    empty = write(tmp_path / "empty.csv", [(folder / "dash.csv").read_text().replace(",-,", ",,")])
    assert (
        weights(PLAN, folder / "dash.csv")
        == weights(PLAN, folder / "ne.csv")
        == weights(PLAN, empty)
    )


@pytest.mark.parametrize("name", ["dst_23.csv", "dst_25.csv", "dst_empty_cost.csv"])
def test_an_incomplete_day_is_left_out_on_request(name, tmp_path):
    table = TABLES / "market-exports" / name
    assert "give --skip-incomplete" in refusal(PLAN, table)
    result = train(PLAN, table, "--skip-incomplete", "--out", tmp_path / "out")
    assert has_note(result, "1 of 30 samples are incomplete, and left out")
    others = [line for line in table.read_text().splitlines() if "2026-03-05" not in line]
    assert result["weights_sha256"] == weights(PLAN, write(tmp_path / "others.csv", others))
    evaluate = ("evaluate", tmp_path / "out", "--data", table)
    assert "--skip-incomplete" in refused(*evaluate)
    assert has_note(solvent_json(*evaluate, "--skip-incomplete"), "1 of 30 samples")


@pytest.mark.parametrize("label", ["Total", "Yhteensä"])
def test_a_total_is_no_sample(label, tmp_path):
    *lines, total = (TABLES / "total-and-order" / "total_weeks.csv").read_text().splitlines()
    result = train(PLAN, write(tmp_path / "a.csv", [*lines, total.replace("Total", label)]))
    assert has_note(result, "sum up the others, and are left out: line 32")
    assert result["weights_sha256"] == weights(PLAN, write(tmp_path / "b.csv", lines))


def test_an_open_bracket_stays_in_its_own_name():
    folder = TABLES / "open-bracket"
    assert has_note(train(folder / "plan.lp", folder / "header.csv"), "features: f2, f3, size [in")


def test_rounding_noise_in_a_constant_is_not_scaled_up():
    folder = TABLES / "rounding-noise"
    clean, noisy = (
        solvent_json("train", "--model", folder / "plan.lp", "--data", folder / name)["base_regret"]
        for name in ("clean.csv", "noisy.csv")
    )
    assert noisy == pytest.approx(clean, abs=0.002)


def test_parquet_times_keep_their_zones_clock(tmp_path):
    frame = pandas.read_csv(CLEAN, parse_dates=["day"])
    # The clocks go forward on the 29th, and local midnight is the day before in UTC.
    frame["day"] = frame["day"].dt.tz_localize("Europe/Berlin")
    frame.to_parquet(tmp_path / "zoned.parquet")
    assert weights(PLAN, tmp_path / "zoned.parquet", "--out", tmp_path) == weights(PLAN, CLEAN)
    decisions = solvent_json("predict", tmp_path, "--data", tmp_path / "zoned.parquet")["decisions"]
    assert decisions[-1]["ids"] == {"day": "2026-03-30 00:00:00+02:00"}


def test_a_partitions_folder_gives_its_column(tmp_path):
    for sky, part in pandas.read_csv(CLEAN).groupby("sky"):
        (tmp_path / f"sky={sky}").mkdir()
        part.drop(columns="sky").to_parquet(tmp_path / f"sky={sky}" / "part-0.parquet")
    assert weights(PLAN, tmp_path) == weights(PLAN, CLEAN)


def test_a_workbooks_sheet_is_found_or_named(tmp_path):
    frame = pandas.read_csv(CLEAN, parse_dates=["day"])
    rows = [["History"], [], list(frame), *frame.itertuples(index=False)]
    twin = weights(PLAN, CLEAN)
    book = tmp_path / "book.xlsx"
    assert weights(PLAN, write_workbook(book, {"Notes": [["Hello"]], "Data": rows}, True)) == twin
    write_workbook(book, {"Old": rows[:20], "New": rows})
    assert "Old, New could each be the table; name one with --sheet" in refusal(PLAN, book)
    assert weights(PLAN, book, "--sheet", "new") == twin
    write_workbook(book, {"Data": [*rows, [Xml("<c><f>A1</f></c>")]]})
    assert "formula was never calculated" in refusal(PLAN, book)
    book.write_bytes(book.read_bytes()[:-50])
    assert "damaged" in refusal(PLAN, book)


def test_limits_hold_for_a_files_expanded_size(cluster, tmp_path):
    trainer = cluster.trainer([], "--max-upload-mb", 1, "--max-model-file-mb", 1)
    padding = b"\n" * 2_000_000
    (tmp_path / "m.lp.gz").write_bytes(gzip.compress(PLAN.read_bytes() + padding))
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.read_bytes() + padding))
    write_workbook(tmp_path / "t.xlsx", {"Data": [["x" * 2_000_000]]})
    for model, data, flag in [
        (tmp_path / "m.lp.gz", CLEAN, "--max-model-file-mb"),
        (PLAN, tmp_path / "t.csv.gz", "--max-upload-mb"),
        (PLAN, tmp_path / "t.xlsx", "--max-upload-mb"),
    ]:
        message = refusal(model, data, "--trainer", trainer.address)
        assert f"expands to more than the trainer's {flag} of 1" in message
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.read_bytes())[:-20])
    assert "cut short" in refusal(PLAN, tmp_path / "t.csv.gz")


def test_control_and_direction_characters_never_reach_a_terminal(tmp_path):
    marks = "\x1b\x7f\x9b\u202e\u2066"
    text = CLEAN.read_text().replace("day,", f"day{marks},").replace("sky", f"sky{marks}")
    table = write(tmp_path / "t.csv", [text])
    trained = solvent(
        "train", *QUICK, "--model", PLAN, "--data", table, "--out", tmp_path, "--json"
    )
    assert has_note(json.loads(trained.stdout), f"sky{marks}")

    reader, terminal = pty.openpty()
    command = [SOLVENT, "predict", tmp_path, "--data", write(table, text.splitlines()[:2]), "--csv"]
    subprocess.run(command, stdout=terminal, stderr=terminal, env=BARE_ENVIRONMENT, check=True)
    shown = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(terminal)
    assert r"day\x1b\u007f\u009b\u202e\u2066" in shown
    assert not set(marks) & set(shown + trained.stdout + trained.stderr)
