# shellcheck shell=sh disable=SC2154
# Becomes a host's agent. The launcher sets these first:
#   java, jar, launcher  where they are on its own machine
#   length               the size of the jar if it is to be shipped, or 0
#   request              the line that asks for it
if [ "$length" = 0 ]; then
  # This host may have another processor, for which the jar has code.
  ! "$launcher" --version </dev/null >/dev/null 2>&1 || exec "$launcher" --agent
  if [ ! -f "$jar" ]; then
    printf '%s\n' "There is no $jar. Put mpj-rs and the program at the same paths on each host, or add -src." >&2
    exit 1
  fi
fi
[ -x "$java" ] || java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") || {
  echo "There is no java. Install Java 8 or later on each host." >&2
  exit 1
}
[ "$length" != 0 ] || exec "$java" -Xmx64m -XX:+UseSerialGC -XX:-UsePerfData -jar "$jar" --agent

folder=$(mktemp -d "${TMPDIR:-/tmp}/mpj.XXXXXXXXXX") || exit
trap 'rm -f "$folder/mpj.jar"; rmdir "$folder" 2>/dev/null' EXIT
echo "$request"
head -c "$length" >"$folder/mpj.jar" &&
  "$java" -Xmx64m -XX:+UseSerialGC -XX:-UsePerfData -jar "$folder/mpj.jar" --agent
exit
