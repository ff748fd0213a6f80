"""Runs the tests in exporters/ on several releases of the modelling tools."""

import os
import re
import sys
from pathlib import Path

import pytest
from python_client import run, user_variables
from readers import FAULTS, train

from scripts.programs import ROOT

FOLDER = Path(__file__).parent / "exporters"
TOOLS = {"pulp": "PuLP", "pyomo": "Pyomo", "linopy": "linopy", "highspy": "highspy"}


def setting(name):
    if name not in os.environ:
        pytest.skip(f"{name} is not set; ./run test sets it")
    return os.environ[name]


def run_tests(python, paths, names, folder):
    files = [FOLDER / f"test_{name}.py" for name in names]
    options = ["-q", "--confcutdir", FOLDER, "--basetemp", folder / "t", "-p", "no:cacheprovider"]
    variables = user_variables(os.pathsep.join(map(str, paths)), folder)
    run(python, "-m", "pytest", *options, *files, cwd=folder, env=variables)


def test_the_newest_releases(site, tmp_path):
    names = [*TOOLS, "polars", "examples"]
    run_tests(setting("SOLVENT_EXPORTERS_PYTHON"), [site], names, tmp_path)


def test_the_oldest_releases(site, tmp_path):
    paths = [site, setting("SOLVENT_OLDEST_TOOLS")]
    run_tests(setting("SOLVENT_EXPORTERS_PYTHON"), paths, TOOLS, tmp_path)


def test_pulp_3_which_is_the_newest_for_python_3_11(site, tmp_path):
    run_tests(sys.executable, [site], ["pulp"], tmp_path)


def test_the_manual_names_the_releases_that_are_tested():
    manual = (ROOT / "docs/guides/python.md").read_text()
    pins = [(FOLDER / name).read_text() for name in ("oldest.txt", "newest.txt")]
    for package, tool in TOOLS.items():
        oldest, newest = (re.search(rf"{package}==(\S+)", text)[1] for text in pins)
        assert f"| {tool} {oldest.removesuffix('.0')} to {newest.rpartition('.')[0]} |" in manual


def test_dates_are_matched_as_the_trainer_matches_them(solvent):
    for line in (ROOT / "tests/fixtures/dated_names.txt").read_text().splitlines()[2:]:
        sought, *names = line.split(" | ")
        index = solvent.names.NameIndex(names)
        if names[0] == "ambiguous":
            with pytest.raises(solvent.BadInput, match="could be"):
                index.find(sought)
        else:
            assert index.find(sought) == (None if names[0] == "none" else 0), line


def test_a_table_matches_the_dates_of_pypsas_export():
    result = train(FAULTS / "exports/pypsa/pypsa.lp", FAULTS / "exports/pypsa/pypsa.csv")
    assert result["mean_optimum"] == pytest.approx(140, rel=0.01)
