#!/bin/sh
# Checks the GitHub workflow, with this machine's actionlint or else conda-forge's.
set -eu
cd "$(dirname "$0")/.."
. gradle/tools.sh

if ! command -v actionlint >/dev/null; then
  install_tool actionlint actionlint=1.7
  PATH=$tools/actionlint/bin:$PATH
fi
exec actionlint .github/workflows/*.yml
