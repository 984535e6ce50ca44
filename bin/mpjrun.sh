#!/bin/sh
# Runs a Java MPI program: mpjrun.sh -np 4 -cp classes Main. See mpjrun.sh -h.

self=$0
while [ -L "$self" ]; do
  target=$(readlink "$self")
  case $target:$self in
    /*) self=$target ;;
    *:*/*) self=${self%/*}/$target ;;
    *) self=$target ;;
  esac
done
case $self in
  */*) lib=${self%/*}/../lib ;;
  *) lib=../lib ;;
esac

case $(command -p uname -sm) in
  "Linux x86_64") platform=linux-x86_64 ;;
  "Linux aarch64") platform=linux-aarch64 ;;
  "Darwin x86_64") platform=macos-x86_64 ;;
  "Darwin arm64") platform=macos-aarch64 ;;
  *) platform=unknown ;;
esac

launcher=$lib/native/$platform/mpjrun
if [ -x "$launcher" ]; then
  exec "$launcher" "$@"
fi
# The jar holds the same launcher, and explains itself on a platform that it has no code for.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$lib/mpj.jar" "$@"
