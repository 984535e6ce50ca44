GRADLE := gradle/run.sh --no-daemon --console=plain
SCRIPTS = .ci/run $(wildcard bin/*.sh gradle/*.sh tests/*.sh)

.PHONY: dist demo bench test lint format clean
.NOTPARALLEL:

dist:
	$(GRADLE) --quiet dist

demo:
	$(GRADLE) --quiet dist :examples:jar

bench:
	$(GRADLE) --quiet dist :tests:benchClasses

test: lint
	cargo test --workspace --locked
	$(GRADLE) --continue check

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
