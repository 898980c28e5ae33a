name: CI

on:
  pull_request:
  merge_group:
  push:
    branches: [main, "release/*"]

permissions:
  contents: read

jobs:
  ci:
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
      - if: github.event_name == 'pull_request'
        run: deno task changes --since "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
      - run: deno task ci
