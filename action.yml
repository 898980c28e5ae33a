name: TEVProber
description: Run the pytest tests that a change needs, and record on the default branch

inputs:
  url:
    description: Where to download the tevprober executable for this runner's system
    required: true
  sha256:
    description: The executable's SHA-256. Nothing else is ever run
    required: true
  root:
    description: The project's folder
    default: "."
  environment:
    description: A name for this job's Python and dependencies. Each name has a trace of its own
    default: default
  pytest:
    description: How to start pytest, such as "uv run pytest"
    default: ""
  since:
    description: The git reference to compare with
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || format('origin/{0}', github.event.repository.default_branch) }}
  record:
    description: Whether to record and cache a trace, in place of planning
    default: ${{ !github.event.pull_request && github.ref_name == github.event.repository.default_branch }}

outputs:
  plan:
    description: The sealed plan's file, or nothing when recording
    value: ${{ steps.test.outputs.plan }}
  report:
    description: The sealed report's file
    value: ${{ steps.test.outputs.report }}
  junit:
    description: The JUnit XML file
    value: ${{ steps.test.outputs.junit }}

# Inputs reach the scripts as variables, so that no input is ever read as shell code.
runs:
  using: composite
  steps:
    - name: Download and verify
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/scripts/action/install"
      env:
        URL: ${{ inputs.url }}
        SHA256: ${{ inputs.sha256 }}

    - name: Restore the trace
      id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ format('{0}/.tevprober/*.trace', inputs.root) }}
        key: tevprober:${{ runner.os }}:${{ inputs.environment }}:${{ github.sha }}
        restore-keys: "tevprober:${{ runner.os }}:${{ inputs.environment }}:"

    - name: Test
      id: test
      shell: bash
      working-directory: ${{ inputs.root }}
      run: sh "$GITHUB_ACTION_PATH/scripts/action/test"
      env:
        PYTEST: ${{ inputs.pytest }}
        RECORD: ${{ inputs.record }}
        SINCE: ${{ inputs.since }}

    # A recording with failing tests is kept too: those tests then run until they pass.
    - name: Save the trace
      if: ${{ !cancelled() && inputs.record == 'true' && steps.test.outcome != 'skipped' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ format('{0}/.tevprober/*.trace', inputs.root) }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
