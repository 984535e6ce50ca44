GRADLE := gradle/run.sh --no-daemon --console=plain
SCRIPTS = .ci/run .ci/install $(wildcard bin/*.sh bin/mpjboot bin/mpjhalt gradle/*.sh gradle/cross/*.sh tests/*.sh native/launcher/src/cluster/*.sh)

CROSS := gradle/cross/unix.sh
CAN_CROSS := $(filter Linux-x86_64,$(shell uname -s)-$(shell uname -m))

.PHONY: dist release install demo bench format clean
# Only the parts of `test` are made to run side by side.
ifndef SIDE_BY_SIDE
.NOTPARALLEL:
endif

dist:
	$(GRADLE) --quiet distTar distZip

# Like dist, but build/release has the native code of every platform. It needs Linux on x86-64.
release:
	gradle/cross/natives.sh
	$(GRADLE) --quiet -Pnatives=build/natives distTar distZip :tests:releaseTest --tests '*.BinariesTest'

# Puts the library, the JUnit extension and the Gradle plugin in the local Maven repository, ~/.m2.
install:
	$(GRADLE) --quiet publishToMavenLocal

# ARGS reaches the example or the benchmark as shell words.
NAME = Hello
NP = 4
ARGS =
RUN_EXAMPLE = build/dist/bin/mpjrun.sh -np $(NP) -cp examples/build/libs/examples.jar

.PHONY: example examples-build bench-build bench-sweep bench-programs

examples-build:
	$(GRADLE) --quiet dist :examples:jar

demo: examples-build
	$(RUN_EXAMPLE) examples.RayTracer build/spheres.png

example: examples-build
	$(RUN_EXAMPLE) examples.$(NAME) $(ARGS)

bench-build:
	$(GRADLE) --quiet dist :examples:classes :tests:benchClasses :tests:benchDriverClasses

bench: bench-build
	tests/bench.sh rows $(ARGS)

bench-sweep: bench-build
	tests/bench.sh sweep $(ARGS)

bench-programs: bench-build
	tests/bench.sh programs $(ARGS)

# $(call with,PROGRAM,COMMAND) runs the command if one of the programs is installed. CI allows no skip.
with = @if $(foreach program,$(1),command -v $(program) >/dev/null ||) false; then echo "$(2)"; $(2); \
	else echo "SKIPPED: $(firstword $(1)) is not installed" >&2; [ "$$CI" != true ]; fi

.PHONY: test prepared before-packages after-packages test-rust test-java
.PHONY: test-arm-brief test-arm test-portable test-release windows-native test-windows

test:
	@$(MAKE) --no-print-directory --jobs SIDE_BY_SIDE=yes test-java after-packages

# PREPARE may name a command that installs the system's packages, while the Rust code compiles.
prepared:
	@$(or $(PREPARE),true)

# Beside Gradle the other parts run one at a time, on the cores that it leaves idle. It waits only for the first.
before-packages:
	cargo build --release --quiet
	@nice $(MAKE) --no-print-directory SIDE_BY_SIDE= lint-rust test-rust $(if $(CAN_CROSS),lint-cross)

after-packages: before-packages prepared
	@nice $(MAKE) --no-print-directory SIDE_BY_SIDE= lint-scripts $(if $(CAN_CROSS),windows-native test-arm-brief)

test-rust:
	cargo test --quiet --workspace --locked
	cargo test --quiet --locked --features portable --package mpj-transport --lib
	cargo test --quiet --locked --features loom --package mpj-transport --lib shm::models

test-java: prepared
	$(GRADLE) --continue check $(if $(CAN_CROSS),:tests:briefWineTest)

ARM_TESTS = $(CROSS) test --quiet --target aarch64-unknown-linux-gnu

test-arm-brief:
	$(call with,qemu-aarch64,$(ARM_TESTS) --package mpj-transport --lib)

test-arm:
	$(ARM_TESTS) --workspace

# The tests under Wine would do this too, but they come last.
windows-native:
	$(call with,x86_64-w64-mingw32-gcc,gradle/cross/windows.sh dev)

test-windows:
	$(GRADLE) :tests:wineTest

# Runs Java jobs on Linux over the POSIX calls that macOS gets.
test-portable:
	CARGO_TARGET_DIR=target/portable $(GRADLE) -Pportable :tests:test \
		$(foreach name,launch.* cluster.LoopbackTest diagnosis.* suite.*SuiteTest suite.LifecycleTest,--tests 'mpi.tests.$(name)')

test-release: release
	$(GRADLE) -Pnatives=build/natives :tests:releaseTest

SOAK_SECONDS = 600

.PHONY: soak

soak:
	$(GRADLE) --quiet dist :tests:testClasses
	tests/soak.sh $(SOAK_SECONDS)

.PHONY: lint lint-rust lint-scripts lint-cross

# Java's formatter and linters are part of Gradle's `check`.
lint: lint-rust $(if $(CAN_CROSS),lint-cross) lint-scripts

lint-rust:
	cargo fmt --all --check
	cargo clippy --quiet --workspace --all-targets --locked -- --deny warnings

lint-scripts:
	$(call with,shellcheck,shellcheck --external-sources $(SCRIPTS))
	$(call with,actionlint micromamba,gradle/actionlint.sh)

# On Arm, Linux's `char` is unsigned. Only mpj-transport has tests that differ by platform.
lint-cross:
	$(call with,micromamba,$(CROSS) clippy --quiet --target aarch64-unknown-linux-gnu --workspace -- --deny warnings)
	$(call with,micromamba,$(CROSS) clippy --quiet --target aarch64-apple-darwin --package mpj-transport --all-targets -- --deny warnings)
	$(call with,micromamba,gradle/cross/windows.sh --clippy)

format:
	cargo fmt --all
	$(GRADLE) --quiet format

clean:
	cargo clean
	$(GRADLE) --quiet clean
