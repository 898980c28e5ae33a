# Copy to .gitlab-ci.yml. The count after --shards must equal `parallel`, or the merge fails.
# requirements-test.txt stands for whatever installs your project, pytest and TEVProber.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [plan, test, verdict]

default:
  image: python:3.15
  before_script:
    - pip install -r requirements-test.txt

plan:
  stage: plan
  variables:
    GIT_DEPTH: "0"
  cache:
    key: durations
    paths: [probe-report.json]
    policy: pull
  script:
    - |
        base=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}
        if [ -n "$base" ]; then set -- --since "$base"; else set -- --full --changed-path .; fi
        tevprober plan "$@" --output probe-plan.json
    - |
        if [ -f probe-report.json ]; then set -- --durations probe-report.json; else set --; fi
        tevprober shard --plan probe-plan.json --allow-full --shards 4 "$@" \
          --output probe-manifest.json
  artifacts:
    paths: [probe-plan.json, probe-manifest.json]

test:
  stage: test
  parallel: 4
  script:
    - |
        tevprober run --plan probe-plan.json --manifest probe-manifest.json \
          --shard "$CI_NODE_INDEX" --report "probe-shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [probe-shard-*.json]

verdict:
  stage: verdict
  when: always
  cache:
    key: durations
    paths: [probe-report.json]
    policy: push
  script:
    - |
        tevprober merge --plan probe-plan.json --manifest probe-manifest.json \
          --report probe-report.json --junit junit.xml probe-shard-*.json
  artifacts:
    when: always
    paths: [probe-report.json]
    reports:
      junit: junit.xml
