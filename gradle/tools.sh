# shellcheck shell=sh
# Where tools that the machine lacks are kept, and how they get there.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/mpj-rs

# install_tool FOLDER PACKAGE=VERSION [--with-deps]: adds a conda-forge package to $tools/FOLDER, unless it is there.
install_tool() (
  folder=$tools/$1 package=$2 alone=--no-deps
  [ "${3-}" != --with-deps ] || alone=
  is_installed() {
    set -- "$folder/conda-meta/${package%=*}-${package#*=}"[.-]*json
    [ -f "$1" ]
  }
  is_installed && exit
  if ! command -v micromamba >/dev/null; then
    echo "Cannot install $package: micromamba is not on the PATH." >&2
    exit 1
  fi
  # Several steps of a build may ask at once.
  mkdir -p "$tools"
  exec 9>"$tools/lock"
  ! command -v flock >/dev/null || flock 9
  is_installed && exit
  echo "Installing $package in $folder" >&2
  action=create
  [ ! -d "$folder/conda-meta" ] || action=install
  micromamba "$action" --quiet --yes --prefix "$folder" --channel conda-forge ${alone:+"$alone"} "$package" >&2
)
