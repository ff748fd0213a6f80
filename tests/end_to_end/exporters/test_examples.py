"""The examples' models and tables, under the newest tools. Other tests train on them at length."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("name", "days", "options"),
    [
        ("tutorial", [], {}),
        ("bakery", ["60"], {"uncertain": ["rhs:demand_*"], "recourse": ["sold_*"]}),
        ("production", ["20"], {"cost_map": "prices.csv"}),
    ],
)
def test_an_example_writes_files_that_a_job_takes(client, name, days, options):
    for script in (EXAMPLES / name).glob("*.py"):
        shutil.copy(script, ".")
    for command in (["plan.py"], ["make_tables.py", *days]):
        subprocess.run([sys.executable, "-W", "error::DeprecationWarning", *command], check=True)
    assert client.dry_run("plan.lp", "history.csv", **options).diagnostics
