#!/bin/sh
# Runs Gradle: the wrapper's, or conda-forge's where the wrapper cannot download its own.
set -eu
cd "$(dirname "$0")/.."
. gradle/tools.sh

version=$(sed -n 's/^distributionUrl=.*gradle-\(.*\)-bin\.zip/\1/p' gradle/wrapper/gradle-wrapper.properties)
installed=$tools/gradle/share/gradle-$version/bin/gradle

if [ ! -x "$installed" ]; then
  if ./gradlew --version >/dev/null 2>&1; then
    exec ./gradlew "$@"
  fi
  echo "The Gradle wrapper could not fetch Gradle $version." >&2
  if command -v gradle >/dev/null && gradle --version | grep -q "^Gradle ${version%%.*}\."; then
    exec gradle "$@"
  fi
  rm -rf "$tools/gradle"
  if ! install_tool gradle "gradle=$version"; then
    echo "Put Gradle $version or micromamba on the PATH, and try again." >&2
    exit 1
  fi
fi
exec "$installed" "$@"
