name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.10
      - uses: mamba-org/setup-micromamba@v2
      - run: deno task release "$GITHUB_REF_NAME" --check
      - run: deno task ci

  # A receipt needs the executable to run, so each system builds its own.
  receipt:
    needs: check
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.10
      - run: deno task setup lean
      - run: deno task receipt
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist
          if-no-files-found: error

  publish:
    needs: receipt
    runs-on: ubuntu-latest
    timeout-minutes: 20
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.10
      - uses: actions/download-artifact@v4
        with:
          path: dist
      - run: deno task wheel
      - run: deno task publish "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
