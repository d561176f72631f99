# Who reviews, and what blocks, is in deputy.review of .claude/settings.json on the target branch.
# After a "/deputy waive" comment, retry this job.
deputy-review:
  image: buildpack-deps:bookworm-scm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
  # One run at a time, so that each starts from the result of the last.
  resource_group: deputy-$CI_MERGE_REQUEST_IID
  cache:
    key: deputy-$CI_MERGE_REQUEST_IID
    paths: [.deputy-ci/previous.json]
    when: always
  script:
    # A merged results pipeline starts on a trial merge, but comments go on the lines of the source branch.
    - head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    # GitLab restores a cache inside the checkout, where a change could bring a previous result of its own.
    - |
        if [ -n "$(git ls-files --with-tree="$head" -- .deputy-ci)" ]; then
          rm -rf .deputy-ci
          echo "Nothing may be committed in .deputy-ci, which holds the review's own files."
          exit 2
        fi
    - git checkout --quiet --detach "$head"
    - mkdir -p .deputy-ci && echo '*' > .deputy-ci/.gitignore
    - tools="$(mktemp -d)"
    - curl -fsSL "${DEPUTY_URL:?set this CI/CD variable}" -o "$tools/deputy"
    - echo "$DEPUTY_SHA256  $tools/deputy" | sha256sum -c -
    - chmod +x "$tools/deputy"
    - git fetch origin "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    - >-
        "$tools/deputy" review --base "origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" --expect-changes --pr
        --previous .deputy-ci/previous.json --out json=.deputy-ci/result.json --out gitlab=.deputy-ci/code-quality.json
        --max-budget-usd 5 --timeout 1500 --record .deputy-ci/review.jsonl
  after_script:
    # A run that failed before it began names no commit. The older result then stays, with its findings.
    - |
        if grep -qs "\"$(git rev-parse HEAD)\"" .deputy-ci/result.json; then
          cp .deputy-ci/result.json .deputy-ci/previous.json
        fi
  artifacts:
    when: always
    paths: [.deputy-ci/result.json, .deputy-ci/review.jsonl]
    reports:
      codequality: .deputy-ci/code-quality.json

# GitLab shows a merge request's findings only as a comparison with a report of its target branch. A review's findings
# belong to one change, so that report is empty.
deputy-baseline:
  image: buildpack-deps:bookworm-scm
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > code-quality.json
  artifacts:
    expire_in: never
    reports:
      codequality: code-quality.json
