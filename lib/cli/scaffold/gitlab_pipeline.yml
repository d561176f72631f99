include:
  - local: .gitlab/deputy.yml

# Every job that you add will run in merge requests and on the default branch.
workflow:
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_TAG

# A pipeline needs a job outside the stage .post.
deputy-review:
  stage: test
deputy-baseline:
  stage: test
