# shellcheck shell=sh
# The one Rust toolchain that compiles for other platforms. It needs gradle/tools.sh first.

# The newest version for which conda-forge has every platform's standard library.
cross_version=1.94.0
# shellcheck disable=SC2154
cross_rust=$tools/rust-$cross_version

# use_cross_rust [PACKAGE...]: puts the toolchain first on the PATH, with these parts of it installed.
use_cross_rust() {
  for part in rust rust-std-x86_64-unknown-linux-gnu "$@"; do
    install_tool "rust-$cross_version" "$part=$cross_version"
  done
  PATH=$cross_rust/bin:$PATH
}
