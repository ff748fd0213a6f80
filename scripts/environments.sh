# shellcheck shell=bash
# Installs and enters the conda environments under .deps/. Sourced from the repository's root.

# Resolved, so that several checkouts can share one folder through a link.
DEPS=$(readlink -f .deps || echo "$PWD/.deps")
readonly DEPS
readonly MICROMAMBA_RELEASES=${SOLVENT_MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}
readonly MICROMAMBA_VERSION=2.3.2-0

die() {
  echo "run: $*" >&2
  exit 1
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --quiet --output-document "$2" "$1"
  else
    die "install curl or wget, or put micromamba, mamba or conda on PATH"
  fi || die "cannot download $1; put micromamba, mamba or conda on PATH"
}

fetch_micromamba() {
  local platform=linux-64 published
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  local url=$MICROMAMBA_RELEASES/$MICROMAMBA_VERSION/micromamba-$platform
  echo "Fetching micromamba $MICROMAMBA_VERSION" >&2
  mkdir -p "$DEPS"
  download "$url" "$DEPS/micromamba.part"
  download "$url.sha256" "$DEPS/micromamba.sha256"
  published=$(head -c 64 "$DEPS/micromamba.sha256")
  sha256sum --check --status <<<"$published  $DEPS/micromamba.part" ||
    die "$url does not match its published checksum"
  chmod +x "$DEPS/micromamba.part"
  mv "$DEPS/micromamba.part" "$DEPS/micromamba"
}

# Prints the package manager to use.
package_manager() {
  local name
  for name in micromamba mamba conda; do
    command -v "$name" && return
  done
  [[ -x $DEPS/micromamba ]] || fetch_micromamba
  echo "$DEPS/micromamba"
}

# Prints the packages of some environment files. One in a later file replaces its namesake.
packages_in() {
  local platform=linux-64
  [[ $(uname -m) == aarch64 ]] && platform=linux-aarch64
  sed -s -n '/^dependencies:/,$ s/^  - //p' "$@" | tac | awk -F= '!seen[$1]++' | tac |
    sed "s/^sysroot_linux-64=/sysroot_$platform=/"
}

# install_environment NAME FILE...: does nothing if .deps/NAME was made here from the files as they
# are now.
install_environment() {
  local prefix=$DEPS/$1 files=("${@:2}") manager stamp packages
  stamp=$(cat "${files[@]}" - <<<"$prefix" | sha256sum)
  [[ -f $prefix/.stamp && $(<"$prefix/.stamp") == "$stamp" ]] && return
  manager=$(package_manager) || exit 1
  echo "Installing ${files[*]} into .deps/$1" >&2
  rm -rf "$prefix"
  # Packages go on the command line: the three managers read environment files differently, and
  # only this form keeps the user's own channels out.
  mapfile -t packages < <(packages_in "${files[@]}")
  "$manager" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" >&2
  echo "$stamp" >"$prefix/.stamp"
}

# install_layer ENVIRONMENT NAME REQUIREMENTS: puts just those packages into .deps/NAME. On
# PYTHONPATH they stand in for the environment's own, at a fraction of a second environment's cost.
install_layer() {
  local folder=$DEPS/$2 stamp
  stamp=$(cat "$3" "$DEPS/$1/.stamp" | sha256sum)
  [[ -f $folder/.stamp && $(<"$folder/.stamp") == "$stamp" ]] && return
  rm -rf "$folder"
  in_environment "$1" pip install --quiet --root-user-action=ignore --no-deps --no-compile \
    --target "$folder" -r "$3"
  echo "$stamp" >"$folder/.stamp"
}

# install_toolchain build|cuda
install_toolchain() {
  if [[ $1 == cuda ]]; then
    # The override lets the packages install where there is no driver.
    CONDA_OVERRIDE_CUDA=13.0 install_environment cuda environment.yml scripts/environments/cuda.yml
  else
    install_environment build environment.yml
  fi
}

# in_environment NAME COMMAND...
in_environment() {
  local prefix=$DEPS/$1
  shift
  # The second folder holds ar and objdump under the names that CMake looks for.
  SOLVENT_PREFIX=$prefix PATH=$prefix/bin:$prefix/$(uname -m)-conda-linux-gnu/bin:$PATH "$@"
}
