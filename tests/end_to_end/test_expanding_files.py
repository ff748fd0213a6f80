"""A small file that would take much memory is refused, whatever it is that expands."""

import gzip
import random

import pyarrow
import pyarrow.parquet
import pytest
from readers import FAULTS, refusal, refused, weights, write
from workbooks import Xml, write_workbook

from scripts.programs import ROOT

PICK = FAULTS / "tables" / "parquet-types" / "m.lp"
PLAIN = PICK.with_name("period.csv")
LIMIT = ("--max-expanded-mb", 1)
REFUSAL = "expands to more than the trainer's --max-expanded-mb of 1 "
HEADER = "f,a,b,c"
LP = "Maximize\n a + b + c\nSubject To\n"
MPS = "NAME\nROWS\n N value\n"


def zipped(path, text):
    path.write_bytes(gzip.compress(text.encode()))
    return path


# All but the first of each kind hold less than the limit's 1 MB of text.
TABLES = {
    "bytes": HEADER + "\n1,2,3," + " " * 2_000_000 + "4\n",
    "rows": HEADER + "\n1,2,3,4" * 20_000,
    "rows that end otherwise than the header": HEADER + "\n" + "1,2,3,4\r" * 20_000,
    "blank lines": HEADER + "\n" * 100_000,
    "columns": HEADER + "," * 10_000 + "\n1,2,3,4\n",
    "dates": f"{HEADER},d,e,g,h"
    + "".join(("\n1,2,3,4" + f",{year}-01-15" * 4) * 250 for year in range(2010, 2020)),
    "ids": f"id,{HEADER}\n" + "".join(f"{'x' * 5000}{i},1,2,3,4\n" for i in range(100)),
}
MODELS = {
    "bytes.lp": LP + " " * 2_000_000 + "\nEnd\n",
    "terms.lp": LP + "a" + "+a" * 50_000 + "<=1\nEnd\n",
    "constants.lp": LP + "a" + "+0" * 50_000 + "<=1\nEnd\n",
    "rows.lp": LP + "a<1\n" * 20_000 + "End\n",
    "variables.lp": LP + "Binary\n" + " ".join(f"x{i}" for i in range(5000)) + "\nEnd\n",
    "rows.mps": MPS + "".join(f" N r{i}\n" for i in range(10_000)) + "ENDATA\n",
    "fields.mps": MPS + " a" * 100_000 + "\nENDATA\n",
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table(kind, tmp_path):
    assert REFUSAL in refusal(PICK, zipped(tmp_path / "t.csv.gz", TABLES[kind]), *LIMIT)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_file(name, tmp_path):
    assert REFUSAL in refusal(zipped(tmp_path / f"{name}.gz", MODELS[name]), PLAIN, *LIMIT)


def test_terms_are_counted_before_they_are_added_up(cluster, tmp_path):
    model = write(tmp_path / "m.lp", [LP, "a" + "+a" * 1_100_000 + "<=1", "End"])
    trainer = cluster.trainer([], "--max-nonzeros", 100)
    assert "terms; the trainer's --max-nonzeros" in refused(
        "solve", model, "--trainer", trainer.address
    )


def test_model_files_share_a_budget(tmp_path):
    (tmp_path / "days").mkdir()
    for day in range(40):
        zipped(tmp_path / "days" / f"{day}.lp.gz", LP + "a + b + c <= 1\n" * 1000 + "End\n")
    assert REFUSAL in refusal(tmp_path / "days", PLAIN, *LIMIT)


def test_a_cost_map(tmp_path):
    prices = zipped(tmp_path / "map.csv.gz", "variable,cost\n" + "a,a\n" * 20_000)
    assert f"map.csv.gz: the file {REFUSAL}" in refusal(PICK, PLAIN, "--cost-map", prices, *LIMIT)


ROW = [1, 2, 3, 4]
WORKBOOKS = {
    "xml": ([[*ROW, Xml(" " * 10_000)]] * 100, {}),
    "one long row": ([[*ROW, Xml("<x/>" * 20_000)]], {}),
    "strings": ([ROW], {"strings": "<si/>" * 20_000}),
    "shared text": (
        [[Xml('<c t="s"><v>0</v></c>'), 2, 3, 4]] * 100,
        {"strings": f"<si><t>{'x' * 20_000}</t></si>"},
    ),
    "far cells": ([[*ROW, Xml('<c r="XFD1"><v>1</v></c>')]] * 100, {}),
    "merged text": ([["x" * 20_000], *[[None, 2, 3, 4]] * 100], {"merged": ["A2:A102"]}),
}


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_a_workbook(kind, tmp_path):
    rows, parts = WORKBOOKS[kind]
    book = write_workbook(tmp_path / "t.xlsx", {"Data": [HEADER.split(","), *rows]}, **parts)
    assert REFUSAL in refusal(PICK, book, *LIMIT)


@pytest.mark.parametrize(
    ("rows", "label"),
    [(20_000, "x"), (1, "x" * 2_000_000), (100, "x" * 20_000)],
    ids=["rows", "one text", "repeated text"],
)
def test_a_parquet_file(rows, label, tmp_path):
    columns = {"id": [label] * rows, **{name: [1.0] * rows for name in "fabc"}}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "t.parquet", compression="zstd")
    assert REFUSAL in refusal(PICK, tmp_path / "t.parquet", *LIMIT)


def test_graph_files(tmp_path):
    job = ("train", ROOT / "examples" / "independent_set.txtpb", *LIMIT, "--data")
    lists = zipped(tmp_path / "g.json", "[" * 20_000 + "]" * 20_000)
    assert REFUSAL in refused(*job, lists)
    folder = tmp_path / "set"
    folder.mkdir()
    write(folder / "S_A.txt", ["1, 2"])
    write(folder / "S_graph_indicator.txt", ["1"] * 100)
    write(folder / "S_node_labels.txt", ["9999"] * 100)
    assert f"S_node_labels.txt: the file {REFUSAL}" in refused(*job, folder)


def test_a_file_is_not_refused_just_for_being_large(tmp_path):
    draw = random.Random(0)
    rows = [[round(draw.random(), 6) for _ in range(4)] for _ in range(10_000)]
    text = "\n".join([HEADER, *(",".join(map(str, row)) for row in rows)])
    twin = weights(PICK, write(tmp_path / "t.csv", [text]), *LIMIT)
    assert weights(PICK, zipped(tmp_path / "t.csv.gz", text), *LIMIT) == twin
    book = write_workbook(tmp_path / "t.xlsx", {"Data": [HEADER.split(","), *rows]})
    assert weights(PICK, book, *LIMIT) == twin


def test_a_large_gzip_file_is_measured_and_then_read(tmp_path):
    lines = PLAIN.read_text().splitlines()
    padded = "".join(f"{line}{' ' * 600_000 * (i > 0)}\n" for i, line in enumerate(lines))
    assert weights(PICK, zipped(tmp_path / "t.csv.gz", padded)) == weights(PICK, PLAIN)
