name: build

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  # The tests want Debian's packages, and root for their network namespaces.
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: x86-64, runner: ubuntu-24.04, command: .ci/run }
          - { name: x86-64 with macOS's calls, runner: ubuntu-24.04, command: .ci/install && make test-portable }
          - { name: Arm, runner: ubuntu-24.04-arm, command: make test PREPARE=.ci/install }
    name: Linux ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    container:
      image: rust:1.94-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/debian
      - run: ${{ matrix.command }}

  macos:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The last is the default.
      - uses: actions/setup-java@v4
        with:
          distribution: zulu
          java-version: |
            8
            25
            17
      - run: rustup toolchain install 1.94 --component clippy,rustfmt && rustup default 1.94
      - run: brew install actionlint shellcheck
      - run: |
          for version in 8 17 25; do
            home=JAVA_HOME_${version}_$RUNNER_ARCH
            export "JDK${version}_HOME=${!home}"
          done
          make test

  windows:
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: zulu
          java-version: 21
      - uses: mpi4py/setup-mpi@v1
        with:
          mpi: msmpi
      - run: cargo test --workspace --locked
      - run: .\gradlew.bat --no-daemon :tests:windowsTest
        shell: cmd

  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: rust:1.94-bookworm
      options: --init
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/debian
      - run: apt-get install -qq --no-install-recommends gcc-mingw-w64-x86-64-win32 qemu-user
      - run: make test-release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: build/distributions/
          if-no-files-found: error

  # The jobs above test what each machine builds for itself. This one runs what was linked on Linux.
  use-release:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: zulu
          java-version: 8
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: |
          mkdir home classes alone
          tar -xzf mpj-rs-*.tar.gz -C home --strip-components 1
          javac -cp home/lib/mpj.jar -d classes examples/src/main/java/examples/Hello.java
          cp home/lib/mpj.jar alone
          launcher=home/bin/mpjrun.sh
          [ "$RUNNER_OS" != Windows ] || launcher=home/bin/mpjrun.bat
          "$launcher" -np 4 -tag-output -cp classes examples.Hello | tee output
          MPJ_TCP_GROUPS_OF=2 java -jar alone/mpj.jar -np 4 -tag-output -cp classes examples.Hello | tee -a output
          [ "$(grep -c '^\[[0-3]\] ' output)" = 8 ]
