# Copy to .github/workflows/tests.yml, and make "verdict" the required check.
# requirements-test.txt stands for whatever installs your project, pytest and TEVProber.
name: Tests

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      matrix: ${{ steps.shard.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: pip install -r requirements-test.txt
      - uses: actions/cache/restore@v4
        with:
          path: probe-report.json
          key: durations-${{ github.sha }}
          restore-keys: durations-
      - id: shard
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        run: |
          if [ -n "$BASE" ]; then set -- --since "$BASE"; else set -- --full --changed-path .; fi
          tevprober plan "$@" --output probe-plan.json
          if [ -f probe-report.json ]; then set -- --durations probe-report.json; else set --; fi
          matrix=$(tevprober shard --plan probe-plan.json --allow-full --shards 4 "$@" \
            --output probe-manifest.json --matrix -)
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: probe-plan
          path: |
            probe-plan.json
            probe-manifest.json
          overwrite: true

  test:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: pip install -r requirements-test.txt
      - uses: actions/download-artifact@v4
        with:
          name: probe-plan
      - env:
          SHARD: ${{ matrix.shard }}
        run: |
          tevprober run --plan probe-plan.json --manifest probe-manifest.json --shard "$SHARD" \
            --report "probe-shard-$SHARD.json"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: probe-shard-${{ matrix.shard }}
          path: probe-shard-${{ matrix.shard }}.json
          overwrite: true

  verdict:
    needs: [plan, test]
    # A required check that is skipped counts as passed, so this job runs whatever happened.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.15"
      - run: pip install -r requirements-test.txt
      - uses: actions/download-artifact@v4
        with:
          pattern: probe-*
          merge-multiple: true
      - run: |
          tevprober merge --plan probe-plan.json --manifest probe-manifest.json \
            --report probe-report.json probe-shard-*.json
      - if: ${{ github.event_name == 'push' }}
        uses: actions/cache/save@v4
        with:
          path: probe-report.json
          key: durations-${{ github.sha }}
