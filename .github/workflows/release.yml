name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: release/build
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release

  # The engine links Apple's frameworks, which Zig does not have.
  macos:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip wheel --no-deps --wheel-dir dist/release .
      - run: pip install dist/release/*.whl && python release/try_wheel.py
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/release

  try:
    needs: build
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, platform: manylinux2014_x86_64}
          - {runner: ubuntu-24.04-arm, platform: manylinux2014_aarch64}
          - {runner: windows-2025, platform: win_amd64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: dist/release
      - run: pip install dist/release/*${{ matrix.platform }}.whl && python release/try_wheel.py
        shell: bash
