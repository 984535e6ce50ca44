#!/usr/bin/env bash
# Runs random tests with fresh seeds for about as many seconds as the argument says: half of them on real
# jobs, a third on the engine's simulation and fuzzer, and the rest on the object codec.
set -euo pipefail
cd "$(dirname "$0")/.."
duration=${1:-600}
if [[ ! $duration =~ ^[1-9][0-9]*$ ]]; then
  echo "soak: the duration is \"$duration\". Give a number of seconds, such as 600" >&2
  exit 2
fi
classes=tests/build/classes/java/main
output=$(mktemp)
trap 'rm -f "$output"' EXIT

pick() {
  shift $((RANDOM % $#))
  echo "$1"
}

# Prints a command, so that it can be repeated, and its output if it fails.
run() {
  echo "$*"
  if ! timeout $((duration + 300)) "$@" >"$output" 2>&1 </dev/null || grep -q '^failed ' "$output"; then
    cat "$output" >&2
    echo "soak: the last command failed" >&2
    exit 1
  fi
}

end=$((SECONDS + duration / 2))
while ((SECONDS <= end)); do
  run env MPJ_SEND_BUDGET="$(pick 0 4096 1000000 134217728)" build/dist/bin/mpjrun.sh \
    -np "$(pick 2 2 3 4 5 7 9 12 17)" "-XX:+Use$(pick Serial Parallel G1 Z)GC" -Xmx512m \
    -Dsuite.seed=$((RANDOM << 15 | RANDOM)) -Dsuite.seconds=$((1 + duration / 100)) -Dsuite.programs=1 \
    -Dsuite.maxBytes="$(pick 100 5000 140000 1000000)" \
    -cp "$classes" mpi.tests.suite.Runner mpi.tests.suite.extended.RandomPrograms
done

# Each test goes on for that long, so all of them run at once.
run env MPJ_SIMULATION_SECONDS=$((duration / 3)) \
  cargo test --quiet --locked --package mpj-engine --test simulation -- --test-threads 64

end=$((SECONDS + duration / 6))
while ((SECONDS <= end)); do
  for fuzzer in DamagedBlocks SameAsJavaIo; do
    run "${JAVA_HOME:+$JAVA_HOME/bin/}java" -Xmx200m -cp "build/dist/lib/mpj.jar:$classes:$classes/../test" \
      "mpi.internal.objects.$fuzzer" $((RANDOM << 15 | RANDOM)) 3000
  done
done
echo "soak: passed"
