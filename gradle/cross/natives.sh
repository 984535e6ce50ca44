#!/bin/sh
# Builds the library and the launcher for every platform, into build/natives/PLATFORM.
set -eu
cd "$(dirname "$0")/../.."

# First, as it is the one that needs a system package.
gradle/cross/windows.sh release
gradle/cross/unix.sh build --quiet --release \
  --target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-gnu \
  --target x86_64-apple-darwin --target aarch64-apple-darwin

# collect PLATFORM TARGET LIBRARY LAUNCHER
collect() {
  built=${CARGO_TARGET_DIR:-target}/$2/release
  mkdir -p "build/natives/$1"
  cp "$built/$3" "$built/$4" "build/natives/$1"
}

rm -rf build/natives
for architecture in x86_64 aarch64; do
  collect "linux-$architecture" "$architecture-unknown-linux-gnu" libmpj.so mpjrun
  collect "macos-$architecture" "$architecture-apple-darwin" libmpj.dylib mpjrun
done
collect windows-x86_64 x86_64-pc-windows-gnu mpj.dll mpjrun.exe
