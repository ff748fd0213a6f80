"""Cells as spreadsheets, sensors and data frames fill them."""

import datetime

import pandas
import pyarrow
import pyarrow.parquet
import pytest
from readers import FAULTS, has_note, refusal, refused, train, weights, write
from workbooks import Xml, formula, write_workbook

from scripts.programs import solvent_json

TABLES = FAULTS / "tables"
TYPES = TABLES / "parquet-types"
PICK, PLAIN = TYPES / "m.lp", TYPES / "period.csv"
UNCALCULATED = '<calcPr fullCalcOnLoad="1"/>'


def rows_of(frame):
    return [list(frame), *map(list, frame.itertuples(index=False))]


def saved(frame, folder):
    frame.to_csv(folder / "twin.csv", index=False)
    return folder / "twin.csv"


@pytest.fixture
def frame():
    return pandas.read_csv(PLAIN, parse_dates=["date"])


def test_merged_cells_hold_for_all_their_rows():
    folder = TABLES / "xlsx-merged"
    assert weights(PICK, folder / "merged_sample.xlsx") == weights(PICK, folder / "long.csv")
    assert not has_note(train(PICK, folder / "merged_feature.xlsx"), "missing")


def test_merged_titles_headers_and_totals_are_not_values(frame, tmp_path):
    frame["g"] = frame["f"] ** 2
    frame.loc[1:3, "f"] = 0.5
    frame.loc[5, "b"] = frame.loc[5, "a"]
    header, *rows = rows_of(frame)
    rows[2][1] = rows[3][1] = rows[5][3] = None
    total = ["Total", None, *frame[["a", "b", "c"]].sum()]
    book = write_workbook(
        tmp_path / "t.xlsx",
        {"Data": [["Sample"], header, [None, "kW"], *rows, total]},
        merged=["B5:B7", "C9:D9", "A1:F1", "A2:A3", "C2:C3", "A64:B64"],
    )
    assert weights(PICK, book) == weights(PICK, saved(frame, tmp_path))


def test_a_sample_that_is_merged_over_two_rows_is_one_sample(frame, tmp_path):
    rows = [line for row in rows_of(frame) for line in (row, [])]
    merged = [f"{x}{row}:{x}{row + 1}" for x in "ABCDE" for row in range(1, len(rows), 2)]
    book = write_workbook(tmp_path / "t.xlsx", {"Data": rows}, merged=merged)
    assert weights(PICK, book) == weights(PICK, PLAIN)


def test_a_formulas_zero_counts_only_if_it_was_calculated(frame, tmp_path):
    message = refusal(PICK, TABLES / "xlsx-uncalculated" / "formula_cost.xlsx")
    assert "cell E2: its formula was never calculated" in message

    frame.loc[0, "c"] = 0
    twin = weights(PICK, saved(frame, tmp_path))
    header, first, *rest = rows_of(frame)
    book = tmp_path / "t.xlsx"
    one_formula = {"Data": [header, [*first[:-1], formula(0)], *rest]}
    assert weights(PICK, write_workbook(book, one_formula)) == twin
    assert "cell E2" in refusal(PICK, write_workbook(book, one_formula, settings=UNCALCULATED))
    with_values = [[formula(0)], header, *([*row[:-1], formula(row[-1])] for row in [first, *rest])]
    assert weights(PICK, write_workbook(book, {"Data": with_values}, settings=UNCALCULATED)) == twin


def test_a_workbooks_times_name_costs():
    folder = TABLES / "xlsx-time-headers"
    plan, priced = folder / "plan.lp", ("--cost-map", folder / "map.csv")
    twin = weights(plan, folder / "history.csv", *priced)
    assert weights(plan, folder / "history.xlsx", *priced) == twin


@pytest.mark.parametrize("names", ["8:00 16:00 24:00", "08:00:00 16:00:00 24:00:00"])
def test_a_time_is_found_however_the_map_spells_it(names, frame, tmp_path):
    times = dict(zip("abc", names.split(), strict=True))
    lines = ["variable,cost", *map(",".join, times.items())]
    priced = ("--cost-map", write(tmp_path / "map.csv", lines))
    twin = weights(PICK, saved(frame.rename(columns=times), tmp_path), *priced)
    header = ["date", "f", *(datetime.timedelta(hours=hour) for hour in (8, 16, 24))]
    book = write_workbook(tmp_path / "t.xlsx", {"Data": [header, *rows_of(frame)[1:]]})
    assert weights(PICK, book, *priced) == twin

    def long(spellings):
        renamed = frame.rename(columns={"date": "sample", **spellings})
        return saved(
            renamed.melt(["sample", "f"], var_name="variable", value_name="cost"), tmp_path
        )

    twin = weights(PICK, long(times), *priced)
    assert weights(PICK, long({"a": "8:00 AM", "b": "4:00 PM", "c": "24:00"}), *priced) == twin


@pytest.mark.parametrize("marks", [{}, {",": ";", ".": ","}])
def test_unicodes_minus_is_a_minus(marks, frame, tmp_path):
    text = frame.to_csv(index=False, float_format="%.3e", date_format="%Y/%m/%d")
    table = write(tmp_path / "t.csv", [text.translate(str.maketrans({"-": "\u2212", **marks}))])
    assert weights(PICK, table) == weights(PICK, PLAIN)


def test_a_failed_sensor_or_formula_is_a_missing_value(frame, tmp_path):
    folder = TABLES / "sensor-unavailable"
    assert has_note(train(folder / "plan.lp", folder / "ha.csv"), "take the training mean: temp")

    words = ["unknown", "Unavailable", "#DIV/0!", "#NAME?", "#WERT!", "#NV", "Err:502"]
    frame.loc[: len(words) - 1, "f"] = None
    twin = weights(PICK, saved(frame, tmp_path))
    frame["f"] = [*words, *frame["f"][len(words) :]]
    assert weights(PICK, saved(frame, tmp_path)) == twin
    rows = rows_of(frame)
    rows[3][1] = Xml('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>')
    assert weights(PICK, write_workbook(tmp_path / "t.xlsx", {"Data": rows})) == twin


def test_an_error_never_stands_for_a_cost_or_a_bound(frame, tmp_path):
    cells = [1] * 59 + ["#REF!"]
    assert "--skip-incomplete" in refusal(PICK, saved(frame.assign(a=cells), tmp_path))
    message = refusal(PICK, saved(frame.assign(**{"rhs:pick": cells}), tmp_path))
    assert "line 61, column 'rhs:pick': '#REF!' is not a number" in message


def test_a_row_of_units_is_no_sample(tmp_path):
    folder = TABLES / "predict-units-row"
    plan, priced = folder / "plan.lp", ("--cost-map", folder / "map.csv")
    twin = weights(plan, folder / "history.csv", *priced, "--out", tmp_path / "run")
    predicted = solvent_json("predict", tmp_path / "run", "--data", folder / "units.csv")
    assert len(predicted["decisions"]) == 4
    assert has_note(predicted, "line 2 gives units, and is left out")

    header, *lines = (folder / "history.csv").read_text().splitlines()
    for units in [",,-,-,-,-", ",,°C,MW,€/m3,EUR/MWh", "yyyy-mm-dd,text,[°C],1/h,,%"]:
        table = write(tmp_path / "t.csv", [header, units, *lines])
        assert weights(plan, table, *priced) == twin
        assert has_note(solvent_json("evaluate", tmp_path / "run", "--data", table), "gives units")


def test_a_sample_with_a_slip_is_not_taken_for_units(tmp_path):
    folder = TABLES / "predict-units-row"
    plan, run = folder / "plan.lp", tmp_path / "run"
    train(plan, folder / "history.csv", "--cost-map", folder / "map.csv", "--out", run)
    header, _, *lines = (folder / "units.csv").read_text().splitlines()

    def starting_with(row):
        return "predict", run, "--data", write(tmp_path / "t.csv", [header, row, *lines])

    for row in ["2025-02-10,,-,-", ",storm,-,-"]:
        assert len(solvent_json(*starting_with(row), "--allow-extrapolation")["decisions"]) == 5
    for row in [",storm,warm,", ",,12°C,MW", ",,warm,900"]:
        assert "line 2, column 'temp'" in refused(*starting_with(row))
    slip = write(tmp_path / "map.csv", ["variable,cost,multiplier", ",,x", "north,wood,1"])
    assert "'x' is not a number" in refusal(plan, folder / "history.csv", "--cost-map", slip)


def test_a_cp1258_file_keeps_its_last_letter():
    result = train(PICK, TABLES / "encodings" / "vi.csv", "--encoding", "cp1258")
    assert not has_note(result, "missing")


def test_encodings_have_pythons_names(frame, tmp_path):
    text = frame.assign(sky=["sun", "grêle"] * 30).to_csv(index=False)
    table = write(tmp_path / "t.csv", [text])
    train(PICK, table, "--out", tmp_path / "run")
    for name in ["latin-1", "latin_1", "utf-8-sig", "utf_16_le", "mac_roman", "iso8859_15", "U8"]:
        table.write_text(text, encoding=name)
        predicted = solvent_json("predict", tmp_path / "run", "--data", table, "--encoding", name)
        assert not has_note(predicted, "did not see"), name
    assert "not an encoding's name" in refusal(PICK, table, "--encoding", "utf-8//IGNORE")


def test_parquets_periods_are_dates_and_its_uuids_are_ids(tmp_path):
    twin = weights(PICK, PLAIN)
    assert weights(PICK, TYPES / "period.parquet") == twin
    assert weights(PICK, TYPES / "uuid.parquet", "--out", tmp_path) == twin
    decisions = solvent_json("predict", tmp_path, "--data", TYPES / "uuid.parquet")["decisions"]
    assert decisions[1]["ids"]["row_id"] == "00179648-b639-99c3-cc24-d0826e49326f"


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_period_stands_for_its_start(frame, tmp_path):
    units = ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-WED", "B", "D", "h", "15min", "s"]
    periods = {
        f"p{i}_id": pandas.period_range("1969-12-15", periods=60, freq=unit)
        for i, unit in enumerate(units)
    }
    frame.assign(**periods).to_parquet(tmp_path / "t.parquet")
    train(PICK, tmp_path / "t.parquet", "--out", tmp_path)
    decisions = solvent_json("predict", tmp_path, "--data", tmp_path / "t.parquet")["decisions"]
    for name, column in periods.items():
        starts = [pandas.Timestamp(decision["ids"][name]) for decision in decisions]
        assert starts == list(column.start_time), column.freqstr


def predicted_costs(model, table):
    return [one["costs"] for one in solvent_json("predict", model, "--data", table)["decisions"]]


def test_durations_and_times_of_day_do_not_depend_on_their_unit(tmp_path):
    def table(unit):
        columns = pyarrow.parquet.read_table(TYPES / "ns.parquet").to_pydict()
        shifts = [datetime.time(6 + 8 * (i % 2)) for i in range(len(columns["wait"]))]
        columns["shift"] = pyarrow.array(
            shifts, pyarrow.type_for_alias(f"time{64 if unit in ('us', 'ns') else 32}[{unit}]")
        )
        columns["wait"] = pyarrow.array(columns["wait"], pyarrow.duration(unit))
        pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "t.parquet")
        return tmp_path / "t.parquet"

    twin = weights(PICK, table("ns"), "--out", tmp_path)
    costs = predicted_costs(tmp_path, table("ns"))
    for unit in ("s", "ms", "us"):
        assert predicted_costs(tmp_path, table(unit)) == costs
    assert weights(PICK, saved(pandas.read_parquet(table("us")), tmp_path)) == twin


def test_an_older_model_reads_durations_as_it_was_trained_on_them(tmp_path):
    frame = pandas.read_parquet(TYPES / "ns.parquet")
    ticks = saved(frame.assign(wait=frame["wait"].astype("int64")), tmp_path)
    model = TYPES / "nanoseconds.pb"
    assert predicted_costs(model, TYPES / "ns.parquet") == predicted_costs(model, ticks)
