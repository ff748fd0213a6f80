"""Runs clang-tidy on the given sources, or else on each that it has not yet passed as it is now.

A pass is recorded under a digest of all that decides it: the source, every header that it includes,
its compile command, and the linter with its settings. The records are outside the checkout, so a
fresh clone finds them and no commit is needed to compare with. A source without one is checked.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-lint"
DEPS = (ROOT / ".deps").resolve()
RECORDS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "solvent", "tidy")
JOBS = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0)))


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()


def files_in_git(*patterns: str) -> list[Path]:
    listed = output_of("git", "ls-files", "-co", "--exclude-standard", "--", *patterns)
    return [ROOT / name for name in listed.splitlines() if (ROOT / name).exists()]


def clang_flags() -> list[str]:
    """Clang needs the paths that the project's compiler has built in."""
    compiler = DEPS / "build/bin/g++"
    return [
        f"--gcc-install-dir={Path(output_of(compiler, '-print-libgcc-file-name')).parent}",
        f"--sysroot={output_of(compiler, '-print-sysroot')}",
        f"-isystem{DEPS}/build/include",
        f"-resource-dir={output_of('clang-22', '-print-resource-dir')}",
        "-fno-caret-diagnostics",
        "-Wno-missing-designated-field-initializers",
        # These undo single files' flags, since a precompiled header fits only its own.
        "-O2",
        "-ftrapping-math",
    ]


def common_headers() -> list[str]:
    """Those that the build precompiles."""
    text = (ROOT / "cmake/targets.cmake").read_text()
    return re.findall("<.*?>", text.split("set(SOLVENT_COMMON_HEADERS")[1].split(")")[0])


def inputs_of(sources: list[Path], flags: list[str]) -> dict[Path, tuple[str, list[Path]]]:
    """Each source's compile commands, and the files that they read.

    A source that the build does not compile, or whose headers cannot be found, is left out.
    """
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    entries = [entry for entry in entries if Path(entry["file"]) in sources]
    commands: dict[str, str] = {}
    for entry in entries:
        entry["command"] += "".join(f' "{flag}"' for flag in flags)
        commands[entry["file"]] = commands.get(entry["file"], "") + entry["command"]
    database = BUILD / "clang_commands.json"
    database.write_text(json.dumps(entries))
    scan = [f"-compilation-database={database}", "-format=experimental-full", "-j", str(JOBS)]
    scanned = subprocess.run(["clang-scan-deps", *scan], stdout=subprocess.PIPE, check=False)
    read: dict[str, set[str]] = {}
    for unit in json.loads(scanned.stdout)["translation-units"]:
        for command in unit["commands"]:
            read.setdefault(command["input-file"], set()).update(command["file-deps"])
    as_path = functools.cache(Path)
    return {Path(name): (commands[name], list(map(as_path, read[name]))) for name in read}


def portable(text: str) -> str:
    """The same in every checkout."""
    return text.replace(str(DEPS), "DEPS").replace(str(ROOT), "ROOT")


@functools.cache
def describe(file: Path) -> str:
    return f"{portable(str(file))} {hashlib.sha256(file.read_bytes()).hexdigest()}"


def record_of(command: str, files: Iterable[Path]) -> Path:
    lines = [portable(command), *sorted(map(describe, files))]
    return RECORDS / hashlib.sha256("\n".join(lines).encode()).hexdigest()


def precompile(name: str, headers: list[str], flags: list[str]) -> Path:
    """Parsing these headers for each source would take two thirds of the time."""
    header, compiled = BUILD / f"{name}.h", BUILD / f"{name}.h.pch"
    header.write_text("".join(f"#include {one}\n" for one in headers))
    fixed = ["-std=c++20", "-DNDEBUG", "-DPROTOBUF_USE_DLLS", "-ffp-contract=off"]
    options = ["-x", "c++-header", *fixed, "-fpch-instantiate-templates", *flags]
    subprocess.run(["clang-22", *options, header, "-o", compiled], check=True)
    return compiled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also those that have passed")
    parser.add_argument("files", nargs="*")
    arguments = parser.parse_args()
    sources = files_in_git(*arguments.files or ["*.cc"])
    if not sources:
        sys.exit("tidy: there is no such source")

    started, flags, headers = time.time(), clang_flags(), common_headers()
    inputs = inputs_of(sources, flags)
    settings = [Path(__file__).resolve(), *files_in_git("*.clang-tidy", "environment.yml")]
    # The other lines describe the machine.
    linter = " ".join([*re.findall(".*version.*", output_of("clang-tidy", "--version")), *headers])
    records = {
        source: record_of(linter + command, [*settings, *files])
        for source, (command, files) in inputs.items()
    }
    passed = {source for source, record in records.items() if record.exists()}
    due = [one for one in sources if arguments.all or arguments.files or one not in passed]
    rest = f"; {len(sources) - len(due)} have passed as they are" if due != sources else ""
    print(f"clang-tidy: checking {len(due)} sources{rest}", flush=True)

    is_test = {source: source.is_relative_to(ROOT / "tests") for source in due}
    kinds = {False: ("sources", headers), True: ("tests", [*headers, "<gmock/gmock.h>"])}
    precompiled = {kind: precompile(*kinds[kind], flags) for kind in set(is_test.values())}
    RECORDS.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> bool:
        extra = [*flags, "-include-pch", precompiled[is_test[source]]]
        command = ["clang-tidy", "--quiet", f"-p={BUILD}", *(f"--extra-arg={one}" for one in extra)]
        is_clean = subprocess.run([*command, source], check=False).returncode == 0
        if source in records and not is_clean:
            records[source].unlink(missing_ok=True)
        # A file that was edited meanwhile is no longer the one in the digest.
        elif source in records and all(f.stat().st_mtime < started for f in inputs[source][1]):
            records[source].touch()
        return is_clean

    with ThreadPoolExecutor(JOBS) as pool:
        failures = list(pool.map(check, due)).count(False)
    if failures:
        sys.exit(f"clang-tidy: {failures} sources failed")


if __name__ == "__main__":
    main()
