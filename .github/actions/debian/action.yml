name: debian
description: Adds what the scripts expect of a Debian machine to Rust's container.
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        apt-get update -qq
        apt-get install -qq --no-install-recommends openjdk-17-jdk-headless
        rustup component add clippy rustfmt
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
