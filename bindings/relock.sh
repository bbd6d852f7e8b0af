#!/usr/bin/env bash
# Writes each binding's lock file anew, starting from the root's, so that the dependencies that they
# share are compiled once. Run it after changing a dependency of a binding or a runtime crate.
set -euo pipefail
cd "$(dirname "$0")"

for manifest in */Cargo.toml; do
  cp ../Cargo.lock "${manifest%.toml}.lock"
  cargo update --quiet --workspace --manifest-path "$manifest"
done
