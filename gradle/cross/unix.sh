#!/bin/sh
# Runs cargo for Linux and macOS targets, with zig as the linker: unix.sh build --target aarch64-apple-darwin.
# It works on Linux x86-64, and installs the toolchain that it needs.
set -eu
cd "$(dirname "$0")/../.."
. gradle/tools.sh
. gradle/cross/rust.sh

libraries=
for word; do
  case $word in *-linux-gnu | *-apple-darwin) libraries="$libraries rust-std-$word" ;; esac
done
# shellcheck disable=SC2086 # One word a package.
use_cross_rust $libraries

action=$1
shift
if [ "$action" != clippy ]; then
  install_tool zig zig=0.15.2 --with-deps
  export ZIG="$tools/zig/bin/zig" ZIG_GLOBAL_CACHE_DIR="$tools/zig-cache"
  # Without this, rustc looks for Apple's SDK, which zig does not need.
  export SDKROOT="$tools/zig"
fi
exec cargo "$action" --locked --config gradle/cross/cargo.toml "$@"
