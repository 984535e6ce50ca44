#!/bin/sh
# Builds for Windows, and runs the drivers of mpi.tests.windows in a Windows JVM under Wine. Gradle's wineTest calls it:
#   wine.sh all|brief DISTRIBUTION JUNIT_CONSOLE_JAR
set -eu
cd "$(dirname "$0")/.."
. gradle/tools.sh
part=$1 distribution=$2 console=$3

for program in wine x86_64-w64-mingw32-gcc micromamba; do
  if ! command -v $program >/dev/null; then
    echo "SKIPPED: $program is not installed" >&2
    [ "${CI-}" != true ]
    exit
  fi
done

if [ "$part" = brief ]; then
  profile=dev built=debug choice=--include-tag=brief
else
  profile=release built=release choice=--exclude-tag=beyond-wine
fi
gradle/cross/windows.sh $profile
built=${CARGO_TARGET_DIR:-target}/x86_64-pc-windows-gnu/$built
# Later JDKs make calls that Wine 8 lacks.
(export CONDA_SUBDIR=win-64 && install_tool windows-jdk openjdk=17.0.9 && install_tool msmpi msmpi=10.1.1)

work=$(mktemp -d)
export WINEPREFIX="$work/prefix" WINEDEBUG=-all LC_ALL=C.UTF-8
# Wine would offer to download .NET and a browser, and add menus to the desktop.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
trap 'wineserver -k && wineserver -w; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

# The distribution as `make release` would give it.
home=$work/home
natives=$home/lib/native/windows-x86_64
resources=$work/resources/mpi/internal/native/windows-x86_64
cp -r "$distribution" "$home"
mkdir -p "$WINEPREFIX" "$natives" "$resources"
cp "$built/mpj.dll" "$built/mpjrun.exe" "$natives"
cp "$built/mpj.dll" "$resources"
jar --update --no-compress --file "$home/lib/mpj.jar" -C "$work/resources" mpi
cp "$home/lib/mpj.jar" "$home/lib/starter.jar"

# Wine's services would keep the caller's pipes open.
if ! (wineserver --persistent && wineboot --init && wine winecfg -v win10) </dev/null >"$work/boot.log" 2>&1; then
  cat "$work/boot.log" >&2
  exit 1
fi
system=$WINEPREFIX/drive_c/windows/system32
[ -f "$system/bcryptprimitives.dll" ] ||
  x86_64-w64-mingw32-gcc -Wall -Werror -shared -o "$system/bcryptprimitives.dll" tests/src/wine/bcryptprimitives.c
# Where MS-MPI's installer puts it.
cp "$tools/msmpi/Library/bin/msmpi.dll" "$system"

# Drive Z: is the root of this machine's files.
classes=Z:$PWD/tests/build/classes/java
WINEPATH="Z:$tools/msmpi/Library/bin" timeout 1800 wine "$tools/windows-jdk/Library/lib/jvm/bin/java.exe" \
  -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "-Dmpj.test.root=Z:$PWD" "-Dmpj.test.home=Z:$home" \
  "-Dmpj.test.console=Z:$console" "-Dmpj.test.samples=$classes/junitSamples" \
  -jar "Z:$console" execute --disable-banner --disable-ansi-colors --details=summary --fail-if-no-tests \
  --class-path "$classes/test;$classes/main;Z:$home/lib/mpj.jar" --select-package mpi.tests.windows $choice </dev/null

[ "$part" = brief ] || CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine gradle/cross/windows.sh --test
