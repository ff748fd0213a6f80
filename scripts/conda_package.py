"""Packs the built programs and the Python client as a conda package, in a folder of packages.

A conda package is an archive with a few JSON files under info/. Writing those here packs the very
programs that were tested, where conda-build would compile them again.
"""

import argparse
import hashlib
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import tomllib
import zipfile
from pathlib import Path

from scripts.programs import BUILD, ROOT, Json

PROGRAMS = ["solvent", "solvent-trainer", "solvent-worker", "solvent-health"]
# Their later releases can stand in for earlier ones. Any other library must be the version that the
# programs were linked against.
STABLE_LIBRARIES = {"libgcc", "libstdcxx", "libiconv", "libsqlite", "openssl"}
SUBDIR = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[platform.machine()]


def cached(name: str) -> Path:
    """A tool that the build was configured with."""
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    if found is None:
        sys.exit(f"{BUILD} has no {name}; run ./run build first")
    return Path(found[1])


def add_programs(prefix: Path) -> None:
    """They look for their libraries in the environment that they are installed in."""
    (prefix / "bin").mkdir()
    script = prefix.parent / "rpath.cmake"
    script.write_text('file(RPATH_SET FILE "${program}" NEW_RPATH "$ORIGIN/../lib")\n')
    for name in PROGRAMS:
        program = shutil.copy(BUILD / "bin" / name, prefix / "bin")
        subprocess.run([cached("CMAKE_COMMAND"), f"-Dprogram={program}", "-P", script], check=True)


def add_client(prefix: Path) -> str:
    """Returns its version."""
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    pip = [sys.executable, "-m", "pip", "wheel", *offline]
    subprocess.run([*pip, "--wheel-dir", prefix.parent, ROOT], check=True)
    (wheel,) = prefix.parent.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(prefix / "site-packages")
    (metadata,) = prefix.glob("site-packages/*.dist-info")
    (metadata / "INSTALLER").write_text("conda\n")
    return wheel.name.split("-")[1]


def dependencies(prefix: Path) -> list[str]:
    """The client's own, and the toolchain's packages that hold the programs' libraries."""
    objdump = [str(cached("CMAKE_OBJDUMP")), "--private-headers", *map(str, prefix.glob("bin/*"))]
    headers = subprocess.run(objdump, check=True, stdout=subprocess.PIPE, text=True).stdout
    needed = {f"lib/{name}" for name in re.findall(r"NEEDED\s+(\S+)", headers)}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    depends = [f"python {project['requires-python']}"]
    depends += [spec.replace(">=", " >=") for spec in project["dependencies"]]
    # The manual's examples and every result's frame need it.
    depends += [spec.replace(">=", " >=") for spec in project["optional-dependencies"]["pandas"]]
    for record in (cached("CMAKE_COMMAND").parents[1] / "conda-meta").glob("*.json"):
        package = json.loads(record.read_text())
        name, version = package["name"], package["version"]
        if name == f"sysroot_{SUBDIR}":
            depends.append(f"__glibc >={version}")
        elif found := needed.intersection(package["files"]):
            needed -= found
            depends.append(
                f"{name} >={version}" if name in STABLE_LIBRARIES else f"{name} {version}"
            )
    if homeless := [n for n in needed if not re.match(r"lib/(ld-|lib(c|m|mvec)\.so)", n)]:
        sys.exit(f"no package of the toolchain holds {', '.join(homeless)}")
    return sorted(depends)


def write_info(prefix: Path, index: Json) -> None:
    files = sorted(path for path in prefix.rglob("*") if path.is_file())
    paths = [
        {
            "_path": file.relative_to(prefix).as_posix(),
            "path_type": "hardlink",
            "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
            "size_in_bytes": file.stat().st_size,
        }
        for file in files
    ]
    info = prefix / "info"
    info.mkdir()
    (info / "files").write_text("".join(f"{path['_path']}\n" for path in paths))
    for name, contents in {
        "index": index,
        "paths": {"paths": paths, "paths_version": 1},
        "link": {"noarch": {"type": "python"}, "package_metadata_version": 1},
        "about": {"summary": "Trains cost predictors for the decisions that they lead to"},
    }.items():
        (info / f"{name}.json").write_text(json.dumps(contents, indent=2))


def write_listing(folder: Path, archive: Path, index: Json) -> None:
    """With these, a package manager can install from the folder and resolve the dependencies."""
    contents = archive.read_bytes()
    sums = {name: hashlib.new(name, contents).hexdigest() for name in ("md5", "sha256")}
    record = index | sums | {"size": len(contents)}
    for subdir, packages in ((SUBDIR, {archive.name: record}), ("noarch", {})):
        listing = {"info": {"subdir": subdir}, "packages": packages, "packages.conda": {}}
        (folder / subdir).mkdir(exist_ok=True)
        (folder / subdir / "repodata.json").write_text(json.dumps(listing, indent=2))


def build_package(folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "prefix")
        prefix.mkdir()
        add_programs(prefix)
        version = add_client(prefix)
        for source, place in (("docs", "docs"), ("examples", "examples"), ("proto/solvent",) * 2):
            ignore = shutil.ignore_patterns("__pycache__", ".*")
            shutil.copytree(ROOT / source, prefix / "share/solvent" / place, ignore=ignore)
        # Package managers cache a package by its name, so other contents need another one.
        digest = hashlib.sha256()
        for file in sorted(path for path in prefix.rglob("*") if path.is_file()):
            digest.update(file.read_bytes())
        index = {
            "name": "solvent",
            "version": version,
            "build": f"h{digest.hexdigest()[:7]}_0",
            "build_number": 0,
            "depends": dependencies(prefix),
            "subdir": SUBDIR,
            # The programs are for one platform. This puts site-packages/ where any Python has it.
            "noarch": "python",
            "timestamp": int(time.time() * 1000),
        }
        write_info(prefix, index)
        archive = folder / SUBDIR / f"solvent-{version}-{index['build']}.tar.bz2"
        archive.parent.mkdir(parents=True, exist_ok=True)
        for earlier in archive.parent.glob("solvent-*.tar.bz2"):
            earlier.unlink()
        with tarfile.open(archive, "w:bz2") as tar:
            for path in sorted(prefix.rglob("*"), key=lambda p: (p.parent.name != "info", p)):
                if path.is_file():
                    tar.add(path, path.relative_to(prefix))
    write_listing(folder, archive, index)
    return archive


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the package and its listing go")
    print(build_package(parser.parse_args().folder))
