#!/bin/sh
# Runs the benchmark as last built, without Gradle. See tests/bench.sh --help.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
classes=$root/tests/build/classes/java

if [ ! -d "$classes/benchDriver" ]; then
  echo "bench: not built yet: run make bench-build" >&2
  exit 2
fi
# The ranks get this class path too. The driver's own JIT and collector must stay out of their way.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
  -Dbench.root="$root" \
  -cp "$classes/benchDriver:$classes/bench:$root/examples/build/classes/java/main" \
  bench.driver.Bench "$@"
