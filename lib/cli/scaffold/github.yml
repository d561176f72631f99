name: deputy
on:
  # This event runs the default branch's copy of this file, so a pull request cannot edit its own review. It has secrets
  # for forks and Dependabot too: add no step that runs the checkout's code.
  pull_request_target:
    types: [opened, synchronize, reopened, edited, ready_for_review]
  merge_group:
  issue_comment:
  pull_request_review:
  pull_request_review_comment:
permissions: {}
jobs:
  review:
    # Require the check "review", and a code owner's approval for .github/, where a change could add a check of that name.
    # A skipped job counts as a pass, so it has the name only when it runs.
    name: ${{ (github.event.merge_group || github.event_name == 'pull_request_target' && !github.event.pull_request.draft) && 'review' || 'no review' }}
    if: github.event.merge_group || github.event_name == 'pull_request_target' && !github.event.pull_request.draft
    # Give this environment required reviewers, or any stranger's push spends your money.
    environment: ${{ github.event.pull_request && github.event.pull_request.head.repo.full_name != github.repository && 'deputy-forks' || '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # Resolving a fixed finding's thread needs contents: write, which also lets the job push.
    permissions: { contents: read, pull-requests: write }
    concurrency: deputy-${{ github.event.pull_request.number || github.ref }}
    # To pay only for what is new since the last push, add "cache-mode: write" here. The job can then write caches
    # that every branch reads, and whoever can write the default branch's caches can forge a pass.
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
          allow-unsafe-pr-checkout: true
      - uses: OWNER/deputy@COMMIT
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          github-token: ${{ github.token }}
          args: --timeout=1500
          # Optional. With these unset, the Action runs its own source.
          binary-url: ${{ vars.DEPUTY_URL }}
          binary-sha256: ${{ vars.DEPUTY_SHA256 }}
  # Runs the review again after a /deputy command. On a fork's pull request, a review or a comment on the diff gets a
  # read-only token, so mention /deputy in the conversation as well. GitHub re-runs a job for 30 days; then push again.
  rerun:
    if: >-
      (github.event.issue.pull_request || github.event.pull_request) && github.event.sender.type != 'Bot' &&
      (github.event.comment || github.event.review) &&
      (contains(github.event.comment.body || github.event.review.body, '/deputy') ||
      contains(github.event.changes.body.from, '/deputy'))
    runs-on: ubuntu-latest
    timeout-minutes: 35
    permissions: { actions: write, pull-requests: read }
    concurrency: deputy-rerun-${{ github.event.issue.number || github.event.pull_request.number }}-${{ github.actor }}
    steps:
      - uses: OWNER/deputy@COMMIT
        with: { rerun: true }
