# shellcheck shell=sh
# Where tools that the machine lacks are kept, and how they get there.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/mpj-rs

# install_tool FOLDER PACKAGE [--with-deps]: installs a conda-forge package in $tools/FOLDER, unless it is there.
install_tool() {
  [ -d "$tools/$1/bin" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "Cannot install $2: micromamba is not on the PATH." >&2
    return 1
  fi
  echo "Installing $2 in $tools/$1" >&2
  alone=--no-deps
  [ "${3-}" != --with-deps ] || alone=
  micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge ${alone:+"$alone"} "$2" >&2
}
