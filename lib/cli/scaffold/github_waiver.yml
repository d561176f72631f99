# Runs a pull request's review again when a waiver is written, changed or deleted. It does not review by itself: a
# comment's run belongs to the default branch, so it has neither the pull request's cache nor its check.
name: deputy waiver
on:
  issue_comment:
  pull_request_review:
  pull_request_review_comment:
permissions: {}
jobs:
  rerun:
    if: >-
      (github.event.issue.pull_request || github.event.pull_request) &&
      (github.event.comment.user.type || github.event.review.user.type) != 'Bot' &&
      (contains(github.event.comment.body || github.event.review.body, '/deputy waive') ||
      contains(github.event.changes.body.from, '/deputy waive'))
    runs-on: ubuntu-latest
    timeout-minutes: 35
    permissions:
      actions: write
      pull-requests: read
    concurrency:
      group: deputy-waiver-${{ github.event.issue.number || github.event.pull_request.number }}-${{ github.event.comment.user.id || github.event.review.user.id }}
    steps:
      - name: Run the review again
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.issue.number || github.event.pull_request.number }}
          WRITER: ${{ github.event.comment.user.login || github.event.review.user.login }}
          WORKFLOW: deputy.yml
        run: |
          # This only spares a run. The review decides whether the waiver counts.
          permission="$(gh api "repos/$GH_REPO/collaborators/$WRITER/permission" --jq .permission)"
          if [ "$permission" != admin ] && [ "$permission" != write ]; then
            echo "The comment's writer cannot push, and so cannot waive."
            exit 0
          fi
          head="$(gh api "repos/$GH_REPO/pulls/$NUMBER" --jq .head.sha)"
          run="$(gh api "repos/$GH_REPO/actions/workflows/$WORKFLOW/runs?head_sha=$head" --jq '.workflow_runs[0].id // ""')"
          : "${run:?$WORKFLOW has not run on the head commit}"
          # A run that is under way may have read the comments already.
          while true; do
            status="$(gh api "repos/$GH_REPO/actions/runs/$run" --jq .status)"
            if [ "$status" = completed ]; then break; fi
            sleep 15
          done
          gh api --method POST "repos/$GH_REPO/actions/runs/$run/rerun"
