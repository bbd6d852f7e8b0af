# What the hosts' checks share. Each runs in its own folder, and sources this file.
# shellcheck shell=bash
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
# Tools, baked worlds and whatever else the checks make.
out=$CARGO_TARGET_DIR/bindings
mkdir -p "$out"

# need PROGRAM PACKAGE...: installs Debian's packages unless the program is on the PATH.
need() {
  command -v "$1" >/dev/null && return
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${@:2}"
}

# share_versions FOLDER: for a crate that commits no lock file, starts one from the root's, so that
# the dependencies that they share are compiled once.
share_versions() {
  if [[ $root/Cargo.lock -nt $1/Cargo.lock ]]; then
    cp "$root/Cargo.lock" "$1/Cargo.lock"
  fi
}

# Runs the command line: the binary that $WORLDNAV names, or else this checkout's.
worldnav() {
  if [[ -n ${WORLDNAV:-} ]]; then
    "$WORLDNAV" "$@"
  else
    cargo run --quiet --locked --manifest-path "$root/Cargo.toml" --package worldnav -- "$@"
  fi
}

# bake_house FOLDER: bakes the samples' level afresh, in several chunks, and packs it to FOLDER.zip.
bake_house() {
  rm -rf "$1"
  worldnav bake "$root/bindings/sample/house.toml" --output "$1" --chunk-size 32
  worldnav pack "$1" --output "$1.zip"
}

# bake_yard FOLDER: bakes the flat yard afresh, in two chunks.
bake_yard() {
  rm -rf "$1"
  worldnav bake "$root/bindings/sample/world.toml" --output "$1" --chunk-size 32
}

# bake_plain FOLDER WIDTH HEIGHT: bakes open ground that is 3 metres high.
bake_plain() {
  awk -v width="$2" -v height="$3" 'BEGIN {
    print "type octile\nheight " height "\nwidth " width "\nmap"
    for (x = 0; x < width; x++) row = row "."
    for (y = 0; y < height; y++) print row
  }' >"$1.map"
  printf '[[source]]\npath = "%s"\nheight = 3\n' "${1##*/}.map" >"$1.toml"
  worldnav bake "$1.toml" --output "$1" >/dev/null
}

# cargo_linted COMMAND...: runs cargo without optimising, and with clippy as the compiler of this
# folder's crate. A separate `cargo clippy` would go through an engine's many crates a second time.
cargo_linted() {
  CARGO_PROFILE_DEV_OPT_LEVEL=0 RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings \
    cargo "$@" --locked
}
