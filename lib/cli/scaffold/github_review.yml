# Who reviews, and what blocks, is in deputy.review of .claude/settings.json on the base branch.
name: deputy
on:
  pull_request:
    # An edit may change the base branch. If the diff is the same, the run sends nothing to the model.
    types: [opened, synchronize, reopened, edited]
  merge_group:
permissions: {}
# One run at a time, so that each starts from the result of the last.
concurrency:
  group: deputy-${{ github.event.pull_request.number || github.ref }}
jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      # GitHub lets a job resolve a thread only with write here. With read, a fixed finding's thread is just marked.
      contents: read
      pull-requests: write
    env:
      RESULTS: deputy-result-${{ github.event.pull_request.number }}
      COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
    steps:
      # The head commit and not GitHub's trial merge, since comments and annotations go on the head's lines.
      - uses: actions/checkout@v4
        with:
          ref: ${{ env.COMMIT }}
          fetch-depth: 0
          persist-credentials: false
      - name: Install deputy
        env:
          DEPUTY_URL: ${{ vars.DEPUTY_URL }}
          DEPUTY_SHA256: ${{ vars.DEPUTY_SHA256 }}
        run: |
          curl -fsSL "${DEPUTY_URL:?set this repository variable}" -o "$RUNNER_TEMP/deputy"
          echo "$DEPUTY_SHA256  $RUNNER_TEMP/deputy" | sha256sum -c -
          chmod +x "$RUNNER_TEMP/deputy"
      # A cache entry cannot be replaced, so each attempt saves a new one. This takes the newest for this commit, or
      # else the newest of the pull request.
      - name: Restore the previous result
        if: github.event.pull_request
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/previous.json
          key: ${{ env.RESULTS }}-${{ env.COMMIT }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: |
            ${{ env.RESULTS }}-${{ env.COMMIT }}-
            ${{ env.RESULTS }}-
      - name: Review
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GITHUB_TOKEN: ${{ github.token }}
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        run: >-
          exec "$RUNNER_TEMP/deputy" review --base "${QUEUE_BASE:-origin/$GITHUB_BASE_REF}" --expect-changes --pr
          --previous "$RUNNER_TEMP/previous.json" --out "json=$RUNNER_TEMP/result.json"
          --format github --max-budget-usd 5 --timeout 1500 --record "$RUNNER_TEMP/review.jsonl"
      # A run that failed before it began names no commit. The older result then stays the newest, with its findings.
      - name: Keep the result
        id: keep
        if: always() && github.event.pull_request
        run: |
          if grep -qs "\"$COMMIT\"" "$RUNNER_TEMP/result.json"; then
            cp "$RUNNER_TEMP/result.json" "$RUNNER_TEMP/previous.json"
            echo "kept=true" >> "$GITHUB_OUTPUT"
          fi
      - name: Save the result
        if: always() && steps.keep.outputs.kept
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/previous.json
          key: ${{ env.RESULTS }}-${{ env.COMMIT }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: deputy-recording-${{ github.run_attempt }}
          path: ${{ runner.temp }}/review.jsonl
          if-no-files-found: ignore
