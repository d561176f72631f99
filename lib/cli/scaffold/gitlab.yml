# Who reviews, and what blocks, is in deputy.review of .claude/settings.json on the target branch.
# After a "/deputy" comment, retry deputy-review.
deputy-review:
  # Every pipeline has this stage, and GitLab starts no pipeline for it alone. So these jobs join the project's own
  # pipelines, of branches or of merge requests, and never take their place in the merge gate.
  stage: .post
  # Start at once, and take no other job's files.
  needs: []
  inherit:
    default: [tags]
  before_script: []
  after_script: []
  # Other jobs can write any cache, and so could forge a pass. Open findings are read back from the comments.
  cache: []
  image: buildpack-deps:bookworm-scm
  rules:
    - if: $CI_MERGE_REQUEST_IID
    # Also before a merge request is open, since this pipeline will be its gate.
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "0"
    GIT_STRATEGY: clone
  # One run at a time, so that each reads the comments of the last.
  resource_group: deputy-$CI_COMMIT_REF_SLUG
  script:
    - tools="$(mktemp -d)"
    - curl -fsSL "${DEPUTY_URL:?set this CI/CD variable}" -o "$tools/deputy"
    - echo "$DEPUTY_SHA256  $tools/deputy" | sha256sum -c -
    - chmod +x "$tools/deputy"
    - git fetch --quiet origin '+refs/heads/*:refs/remotes/origin/*'
    # A merged results pipeline starts on a trial merge, but comments go on the lines of the source branch.
    - git checkout --quiet --detach "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - |
        if [ -n "$(git ls-files -- .deputy-ci)" ]; then
          rm -rf .deputy-ci
          echo "Nothing may be committed in .deputy-ci, which holds the review's own files."
          exit 2
        fi
    - mkdir -p .deputy-ci && echo '*' > .deputy-ci/.gitignore
    - |
        if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
          set -- --pr
        elif [ -n "${CI_OPEN_MERGE_REQUESTS:-}" ]; then
          first="${CI_OPEN_MERGE_REQUESTS%%,*}"
          set -- --pr --number "${first##*!}"
        else
          set -- --base "refs/remotes/origin/$CI_DEFAULT_BRANCH"
        fi
    - >-
        "$tools/deputy" review "$@" --out json=.deputy-ci/result.json --out gitlab=.deputy-ci/code-quality.json
        --max-budget-usd 5 --timeout 1500 --record .deputy-ci/review.jsonl
  artifacts:
    when: always
    # Add .deputy-ci/review.jsonl to keep the journal, which holds all that the reviewers read.
    paths: [.deputy-ci/result.json]
    reports:
      codequality: .deputy-ci/code-quality.json

# GitLab shows a merge request's findings only as a comparison with a report of its target branch. A review's findings
# belong to one change, so that report is empty.
deputy-baseline:
  stage: .post
  needs: []
  inherit:
    default: [tags]
  before_script: []
  after_script: []
  cache: []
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
