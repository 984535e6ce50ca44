#!/bin/sh
# Builds mpj.dll and mpjrun.exe on Linux, into target/x86_64-pc-windows-gnu.
#   windows.sh PROFILE   with this profile of cargo's, such as dev or release
#   windows.sh --clippy  lints the code for the target that Windows machines build for themselves
#   windows.sh --test    runs the tests of mpj-transport, through the runner that cargo is told of
set -eu
cd "$(dirname "$0")/../.."
. gradle/tools.sh
. gradle/cross/rust.sh

if [ "${1:?name a profile, such as release}" = --clippy ]; then
  use_cross_rust rust-std-x86_64-pc-windows-msvc
  # No other crate differs by platform.
  exec cargo clippy --quiet --package mpj-transport --all-targets --locked --target x86_64-pc-windows-msvc -- --deny warnings
fi

if ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
  echo "Cannot build for Windows: MinGW is not installed. Debian has it as gcc-mingw-w64-x86-64-win32." >&2
  exit 1
fi

# conda-forge has no standard library for this target, so it is built from source.
target=x86_64-pc-windows-gnu
use_cross_rust rust-src
export RUSTC_BOOTSTRAP=1
# That variable makes cargo compile the macros anew, which must not replace those of other builds.
export CARGO_BUILD_BUILD_DIR="${CARGO_TARGET_DIR:-target}/windows"
objects=$cross_rust/lib/rustlib/$target/lib
mkdir -p "$objects"
for object in rsbegin rsend; do
  [ -f "$objects/$object.o" ] || rustc --target $target --emit=obj -o "$objects/$object.o" \
    "$cross_rust/lib/rustlib/src/rust/library/rtstartup/$object.rs"
done
if [ "$1" = --test ]; then
  set -- test --package mpj-transport --lib
else
  set -- build --profile "$1"
fi
exec cargo "$@" --quiet --locked --target $target -Zbuild-std=std,panic_unwind
