name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  # The crate's rust-version. It is pinned, so that a new release's lints fail no unrelated change.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: cargo test --locked --no-fail-fast

  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
        include:
          # Zig links against an old glibc, whichever the runner has.
          - os: ubuntu-24.04
            wheel-flags: --zig --compatibility manylinux2014
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: pip install 'maturin[zig]'
      - run: maturin build --release --locked --out dist ${{ matrix.wheel-flags }}
      - run: cargo install --locked --path . --root dist --no-track
      - name: Draw the same picture with both
        run: |
          pip install dist/*.whl
          python -m rastile render assets/rocket.glb -o wheel.png
          dist/bin/rastile render assets/rocket.glb -o binary.png
          cmp wheel.png binary.png
      - if: runner.os == 'Linux'
        run: maturin sdist --out dist
      - run: cp LICENSE-APACHE LICENSE-MIT dist
      - uses: actions/upload-artifact@v4
        with:
          name: rastile-${{ runner.os }}-${{ runner.arch }}
          path: dist
