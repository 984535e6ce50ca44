#!/bin/sh
# Runs a program on the least that mpj-rs asks for: glibc 2.17, and an emulated processor without extensions.
#   emulate.sh x86_64|aarch64 PROGRAM [ARGUMENT...]
# The PROGRAM `java` is a JVM for that processor. On aarch64 it comes from Debian, and brings a newer glibc.
set -eu
# shellcheck source=gradle/tools.sh
. "$(dirname "$0")/../tools.sh"

architecture=$1 program=$2
shift 2
case $architecture in
  x86_64) processor=qemu64 subdir=linux-64 ;;
  *) processor=cortex-a53 subdir=linux-aarch64 ;;
esac

if [ "$architecture $program" = "aarch64 java" ]; then
  unpack_debian jdk-aarch64 arm64 openjdk-17-jre-headless libc6 libstdc++6 libgcc-s1 zlib1g
  root=$tools/jdk-aarch64
  program=$root/usr/lib/jvm/java-17-openjdk-arm64/bin/java
else
  install_tool "glibc-$architecture" "sysroot_$subdir=2.17"
  root=$tools/glibc-$architecture/$architecture-conda-linux-gnu/sysroot
  if [ "$program" = java ]; then
    install_tool jdk8 openjdk=8
    program=$tools/jdk8/bin/java
  fi
fi
# qemu looks for this folder under the root, so it misleads no program of this machine that inherits it.
export LD_LIBRARY_PATH=/lib64
exec "qemu-$architecture" -cpu "$processor" -L "$root" "$program" "$@"
