# Checks and reviews each merge request, deploys the default branch by hand, and looks for drift on a schedule.
# The runner, the variables and the protected branches that it needs are in foxhunt-infra's docs/change/pipeline.md.

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [check, preview, deploy]

variables:
  STACK: prod # The one that is deployed. `report` reviews them all.
  PROJECT_DIR: . # The folder of Pulumi.yaml.
  PULUMI_VERSION: 3.277.0
  UV_VERSION: 0.13.15
  GIT_DEPTH: "0" # The report needs the commit that the branch left.

.merge-requests: &merge-requests
  if: $CI_PIPELINE_SOURCE == "merge_request_event"

# GitLab gives protected variables and runners only to these merge requests.
.protected-merge-requests: &protected-merge-requests
  if: >-
    $CI_PIPELINE_SOURCE == "merge_request_event" &&
    $CI_MERGE_REQUEST_SOURCE_BRANCH_PROTECTED == "true" &&
    $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID &&
    $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == $CI_DEFAULT_BRANCH

.default-branch: &default-branch
  if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE != "schedule"

.python:
  image: python:3.12
  interruptible: true
  before_script: &install
    - REPORT_DIR="$PWD/foxhunt-report"
    - cd "$PROJECT_DIR"
    - python3 -m venv .venv && . .venv/bin/activate
    - pip install --quiet --disable-pip-version-check "uv==$UV_VERSION"
    - uv pip install --quiet --requirement requirements.txt
    # A merged results pipeline has the target's head merged in.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}"

# These jobs hold the passphrase, so whatever code they run can read the cluster's admin kubeconfig.
.live:
  extends: .python
  image:
    name: pulumi/pulumi-python-3.12:$PULUMI_VERSION
    entrypoint: [""]
  tags: [foxhunt-deploy] # A runner outside the stack: `up` can replace the stack's own.
  # To preview, deploy and watch more than one stack:
  # parallel: {matrix: [{STACK: [prod, staging]}]}
  resource_group: foxhunt-$STACK
  environment:
    name: $STACK
    action: verify
  variables:
    AWS_ACCESS_KEY_ID: $SCW_ACCESS_KEY
    AWS_SECRET_ACCESS_KEY: $SCW_SECRET_KEY
    AWS_REQUEST_CHECKSUM_CALCULATION: when_required
    AWS_RESPONSE_CHECKSUM_VALIDATION: when_required
    PULUMI_SKIP_UPDATE_CHECK: "true"
    PULUMI_HOME: $CI_PROJECT_DIR/.pulumi-home
  # Scaleway's plugin comes from GitHub's API, which limits how often it answers.
  cache:
    key: pulumi-plugins
    paths: [.pulumi-home/plugins/]
    when: always
  before_script:
    # Without a backend, Pulumi would ask for a Pulumi Cloud account.
    - |
      for NAME in PULUMI_BACKEND_URL PULUMI_CONFIG_PASSPHRASE SCW_ACCESS_KEY SCW_SECRET_KEY; do
        [ -n "$(printenv "$NAME")" ] || { echo "$NAME is not set, or is kept from this branch." >&2; exit 2; }
      done
    - *install

.report-files:
  artifacts:
    when: always
    expire_in: 30 days
    paths: [foxhunt-report/]
    reports:
      terraform: foxhunt-report/counts.json
      codequality: foxhunt-report/code-quality.json

# Only in a project that has a Makefile. One from `foxctl init` has none.
test:
  stage: check
  image: python:3.12
  interruptible: true
  rules:
    - <<: *merge-requests
      exists: [Makefile]
    - <<: *default-branch
      exists: [Makefile]
  script:
    - make test

check:
  extends: .python
  stage: check
  rules: [*merge-requests, *default-branch]
  script:
    - python -m foxctl check --stack "$STACK"

report:
  extends: [.python, .report-files]
  stage: check
  rules: [*merge-requests]
  script:
    - python -m foxctl report --all-stacks --base "$BASE" --out "$REPORT_DIR" --post

live-preview:
  extends: [.live, .report-files]
  stage: preview
  dependencies: []
  rules:
    # Also after a blocked offline report, whose note it replaces.
    - <<: *protected-merge-requests
      when: always
    # For whoever starts `deploy`. Destructive changes were acknowledged on the merge request.
    - <<: *default-branch
      allow_failure: true
  script:
    # The raw preview can hold a token in clear, so it stays out of the log and of the project's folder.
    - RAW=$(mktemp) && STATUS=0
    - pulumi preview --stack "$STACK" --json --non-interactive >"$RAW" || STATUS=$?
    - >-
      python -m foxctl report --stack "$STACK" --preview "$RAW" --preview-status "$STATUS" --base "$BASE"
      --out "$REPORT_DIR" --post && VERDICT=0 || VERDICT=$?
    - rm "$RAW"
    - exit "$VERDICT"

# Runs the template that is deployed, and spends money on GPU nodes.
nccl-test:
  extends: .live
  stage: preview
  needs: []
  resource_group: foxhunt-$STACK-nccl-test
  interruptible: false
  timeout: 4h # Longer than the workflow's own deadline, which is what frees the GPUs.
  variables:
    NCCL_TEST_FLAGS: "" # Such as: -p iterations=100
  rules:
    - <<: *protected-merge-requests
      when: manual
      allow_failure: true
  script:
    - export KUBECONFIG=$(mktemp)
    - pulumi stack output kubeconfig --stack "$STACK" --show-secrets >"$KUBECONFIG"
    - python -m foxctl run nccl-test --stack "$STACK" $NCCL_TEST_FLAGS && VERDICT=0 || VERDICT=$?
    - rm "$KUBECONFIG"
    - exit "$VERDICT"

deploy:
  extends: .live
  stage: deploy
  dependencies: []
  interruptible: false
  timeout: 3h
  environment:
    name: $STACK
    action: start
  rules:
    - <<: *default-branch
      when: manual
  script:
    - if [ -z "${SKIP_PREFLIGHT:-}" ]; then python -m foxctl preflight --stack "$STACK"; fi
    - pulumi up --stack "$STACK" --yes --non-interactive --suppress-outputs

drift:
  extends: .live
  stage: check
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - python -m foxctl drift --stack "$STACK"
