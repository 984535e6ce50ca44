GRADLE := gradle/run.sh --no-daemon --console=plain
SCRIPTS = .ci/run $(wildcard bin/*.sh bin/mpjboot bin/mpjhalt gradle/*.sh gradle/cross/*.sh tests/*.sh native/launcher/src/cluster/*.sh)

.PHONY: dist install demo bench test lint format clean
.NOTPARALLEL:

dist:
	$(GRADLE) --quiet distTar distZip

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

test: lint
	cargo test --workspace --locked
	RUSTFLAGS="--cfg loom" cargo test --locked --profile dev --target-dir target/loom --package mpj-transport --lib shm::models
	$(GRADLE) --continue check

SOAK_SECONDS = 600

.PHONY: soak

soak:
	$(GRADLE) --quiet dist :tests:testClasses
	tests/soak.sh $(SOAK_SECONDS)

# Java's formatter and linters are part of Gradle's `check`.
lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- --deny warnings
	@if command -v shellcheck >/dev/null; then shellcheck --external-sources $(SCRIPTS); \
	else echo "SKIPPED: shellcheck is not installed" >&2; [ "$$CI" != true ]; fi

format:
	cargo fmt --all
	$(GRADLE) --quiet format

clean:
	cargo clean
	$(GRADLE) --quiet clean
