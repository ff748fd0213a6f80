"""Prints the benchmarks as a Markdown table, and fails if a target is missed."""

import argparse
import importlib
import sys
from pathlib import Path

# Found by their text, since importing some of them takes seconds.
GROUPS = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef rows(" in path.read_text()
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}")
    groups = parser.parse_args().groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"unknown group {unknown.pop()}; the groups are {', '.join(GROUPS)}")

    print("| Work | Measured | Target | Detail |\n|---|---|---|---|")
    missed = 0
    for group in groups:
        for row in importlib.import_module(f"benchmarks.{group}").rows():
            value = f"{row.value:,.0f}" if row.value >= 100 else f"{row.value:.3g}"
            measured = f"{value} {row.unit}".replace(" %", "%")
            target = f"{row.comparison} {row.target:g}" if row.comparison else ""
            verdict = "" if row.met else " **missed**"
            print(f"| {row.work} | {measured} | {target}{verdict} | {row.detail} |", flush=True)
            missed += not row.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
