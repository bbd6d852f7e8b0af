#!/usr/bin/env bash
# Builds the addon for this system into PROJECT/addons/worldnav. Run it on each system that the game
# is for: the libraries lie side by side.
set -euo pipefail
[[ $# -eq 1 && -d $1 ]] || {
  echo "usage: bindings/godot/build.sh PROJECT, which is a folder" >&2
  exit 2
}
addon=$(cd "$1" && pwd)/addons/worldnav
cd "$(dirname "$0")"

# The check gives the folder of a library that it has built already.
built=${WORLDNAV_GODOT_BUILT:-}
if [[ -z $built ]]; then
  cargo build --release --locked
  built=${CARGO_TARGET_DIR:-../../target}/release
fi
mkdir -p "$addon/bin"
cp addon/* ../../LICENSE-* "$addon"
for library in "$built"/{libworldnav_godot.{so,dylib},worldnav_godot.dll}; do
  # A new file, since an editor that is open has the old one mapped.
  [[ ! -f $library ]] || { rm -f "$addon/bin/${library##*/}" && cp "$library" "$addon/bin"; }
done
echo "the addon is in $addon"
