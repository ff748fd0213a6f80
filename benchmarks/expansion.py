"""Small files that expand hugely: each just within --max-expanded-mb, and ten times past it."""

import gzip
import os
import resource
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.common import Row
from scripts.programs import BARE_ENVIRONMENT, ROOT, SOLVENT, Cluster

PLAN = "Maximize\n a + b\nSubject To\n a + b <= 1\n"
HEADER = "f,a,b"
MILLION = 1_000_000
# Given a folder and a count, it writes the files and returns the arguments of `solvent train`.
Writer = Callable[[Path, int], list[object]]


def repeated(path: Path, head: str, piece: str, count: int, tail: str) -> Path:
    """gzip members may follow each other, so one is compressed and written many times."""
    in_a_member = min(count, MILLION // len(piece) + 1)
    member = gzip.compress((piece * in_a_member).encode())
    ends = [gzip.compress(text.encode()) for text in (head, tail)]
    path.write_bytes(ends[0] + member * (count // in_a_member) + ends[1])
    return path


def job(folder: Path, model: Path | None = None, data: Path | None = None) -> list[object]:
    (folder / "plan.lp").write_text(PLAN + "End\n")
    (folder / "few.csv").write_text(HEADER + ROWS * 10)
    return ["--model", model or folder / "plan.lp", "--data", data or folder / "few.csv"]


def table(head: str, piece: str, tail: str = "") -> Writer:
    return lambda at, count: job(at, data=repeated(at / "t.csv.gz", head, piece, count, tail))


def model(name: str, head: str, piece: str, tail: str) -> Writer:
    return lambda at, count: job(at, model=repeated(at / f"{name}.gz", head, piece, count, tail))


def graphs(head: str, piece: str, tail: str) -> Writer:
    example = ROOT / "examples" / "independent_set.txtpb"
    return lambda at, count: [
        example,
        "--data",
        repeated(at / "g.json", head, piece, count, tail),
    ]


def workbook(columns: int) -> Writer:
    names = ["a", "b", *(f"f{i}" for i in range(columns - 2))]
    header = "".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in names)
    row = "<row>" + "".join(f"<c><v>{i % 10}</v></c>" for i in range(columns)) + "</row>"

    def write(folder: Path, count: int) -> list[object]:
        with zipfile.ZipFile(folder / "t.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            sheets = '<workbook><sheets><sheet name="S" r:id="1"/></sheets></workbook>'
            link = '<Relationship Id="1" Type="/worksheet" Target="s.xml"/>'
            book.writestr("xl/workbook.xml", sheets)
            book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{link}</Relationships>")
            with book.open("xl/s.xml", "w", force_zip64=True) as sheet:
                sheet.write(f"<worksheet><sheetData><row>{header}</row>".encode())
                for _ in range(count // 1000):
                    sheet.write(row.encode() * 1000)
                sheet.write(b"</sheetData></worksheet>")
        return job(folder, data=folder / "t.xlsx")

    return write


ROWS = "\n1,2,3\n2,3,1\n3,1,2"
WIDE = ",".join(["a", "b", *(f"f{i}" for i in range(98))])
GRAPH = '{"features":[1,1],"edges":[[0,1]]}'
# Each count is a little under the most that the default limit lets through. A file that is parsed
# may still be refused, as one that holds no usable job is.
SHAPES: list[tuple[str, Writer, int]] = [
    ("triples of CSV rows of 3 numbers", table(HEADER, ROWS), 1_400_000),
    ("CSV rows of 100 numbers", table(WIDE, "\n1,2" + ",3" * 98), 330_000),
    (
        "triples of CSV rows with an id",
        table("id," + HEADER, ROWS.replace("\n", "\nx,")),
        1_100_000,
    ),
    ("CSV blank lines", table(HEADER + ROWS * 10, "\n"), 6_500_000),
    ("CSV rows of 10,000 spaces", table(HEADER, "\n1,2,3" + " " * 10_000), 44_000),
    ("workbook rows of 3 numbers", workbook(3), MILLION),
    ("workbook rows of 100 numbers", workbook(100), 110_000),
    ("LP terms", model("m.lp", PLAN + " a", "+a", "<=1\nEnd\n"), 10_500_000),
    ("LP constants", model("m.lp", PLAN + " a", "+0", "<=1\nEnd\n"), 21_000_000),
    ("LP rows", model("m.lp", PLAN, "a<1\n", "End\n"), 2_100_000),
    ("LP spaces", model("m.lp", PLAN, " ", "\nEnd\n"), 188_000_000),
    ("MPS blank lines", model("m.mps", "NAME\n", "\n", "ENDATA\n"), 34_000_000),
    ("JSON graphs", graphs("[", GRAPH + ",", GRAPH + "]"), 450_000),
    ("JSON edges", graphs(GRAPH[:-2], ",[0,1]", "]}"), 2_500_000),
]


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))


def measure(arguments: list[object]) -> tuple[float, float, str]:
    """The CPU seconds and peak megabytes of a dry run, and how it ended."""
    command = [str(word) for word in (SOLVENT, "train", "--dry-run", "--threads", 1, *arguments)]
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(
        command, stdout=quiet, stderr=quiet, env=BARE_ENVIRONMENT, preexec_fn=cap_memory
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    ending = {0: "read", 2: "refused"}.get(child.returncode, "failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, ending


def rows() -> Iterator[Row]:
    for what, write, count in SHAPES:
        with Cluster() as scratch:
            runs = [measure(write(scratch.folder, size)) for size in (count, 10 * count)]
        detail = "; ten times as many ".join(
            f"{ending} in {seconds:.1f} CPU s and {peak:.0f} MB" for seconds, peak, ending in runs
        )
        sound = all(seconds <= 5 and ending != "failed" for seconds, _, ending in runs)
        peak = max(peak for _, peak, _ in runs)
        yield Row(f"{count:,} {what}", peak, "MB", detail, "at most", 1000, sound)
