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

# unpack_debian FOLDER ARCHITECTURE PACKAGE...: puts the files of Debian packages in $tools/FOLDER, unless it is there.
unpack_debian() (
  folder=$tools/$1 architecture=$2
  shift 2
  [ ! -d "$folder" ] || exit 0
  mkdir -p "$tools"
  work=$(mktemp -d "$folder.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
  # With lists of its own, apt needs no root and leaves the system's alone.
  mkdir -p lists/partial
  fetch() {
    apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o APT::Sandbox::User=root \
      -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$work" "$@"
  }
  fetch update && fetch download "$@" || exit
  for file in *.deb; do dpkg --extract "$file" files || exit; done
  mv files "$folder"
)
