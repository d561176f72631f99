name: deputy review
description: >-
  Gate a change on parallel read-only reviewers. Needs a checkout of the head commit with fetch-depth 0, and Node 20 or
  later.

inputs:
  anthropic-api-key:
    description: The API key. Leave it out if the job's environment has one.
  github-token:
    description: With a token, the review reads the pull request's description and waivers, and posts its result.
  base:
    description: "The ref to compare with, and to read the configuration from. Default: the pull request's base branch."
  reviewers:
    description: "Agent types, separated by commas. Default: the setting deputy.review.reviewers, or diff-reviewer."
  fail-on:
    description: >-
      The least severity that blocks; critical, important, minor or none. Default: the setting deputy.review.failOn, or
      important.
  max-budget-usd:
    description: A ceiling on the cost.
    default: "5"
  sandbox:
    description: >-
      With true, the Action installs bubblewrap and socat and allows user namespaces, so that later steps can run deputy
      with --sandbox. The review itself runs no commands.
    default: "false"
  args:
    description: More arguments for deputy, one to a line. No shell reads them.
  post:
    description: The path of another job's result. The Action then only posts it, and needs no checkout and no API key.
  rerun:
    description: >-
      With true, in a job that a comment started, the Action only runs this workflow's review of that pull request
      again. It needs the permission actions write.
    default: "false"
  upload-journal:
    description: With true, the journal becomes an artifact of the run. It holds all that the reviewers read.
    default: "false"
  binary-url:
    description: Where to download a binary of deputy, to run in place of the Action's source. Needs binary-sha256.
  binary-sha256:
    description: That binary's SHA-256, in hex.

outputs:
  result:
    description: The path of the JSON result.
    value: ${{ steps.review.outputs.result }}
  recording:
    description: The path of the journal, for deputy replay and deputy report.
    value: ${{ steps.review.outputs.recording }}
  program:
    description: The path of deputy's launcher, for a later step to run with node.
    value: ${{ steps.install.outputs.program }}

runs:
  using: composite
  steps:
    - name: Run the review again
      if: inputs.rerun == 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token || github.token }}
      run: exec node "$GITHUB_ACTION_PATH/scripts/action/rerun.mjs"

    - name: Install deputy
      id: install
      if: inputs.rerun != 'true'
      shell: bash
      env:
        BINARY_URL: ${{ inputs.binary-url }}
        BINARY_SHA256: ${{ inputs.binary-sha256 }}
        SWITCHES: sandbox=${{ inputs.sandbox }} rerun=${{ inputs.rerun }} upload-journal=${{ inputs.upload-journal }}
        # Two reviews of one pull request, such as two shards, each keep a result of their own.
        REVIEW: ${{ github.workflow }} ${{ github.job }} ${{ inputs.reviewers }} ${{ inputs.args }}
      run: |
        read -ra switches <<< "$SWITCHES"
        for switch in "${switches[@]}"; do
          if [[ ! "$switch" =~ =(true|false)?$ ]]; then
            echo "::error::The input ${switch%%=*} must be true or false."
            exit 2
          fi
        done
        bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"
        review="$(git hash-object --stdin <<< "$REVIEW")"
        {
          echo "program=$(cd "$GITHUB_ACTION_PATH" && pwd -P)/scripts/action/launcher.mjs"
          echo "review=$review"
          echo "previous=$RUNNER_TEMP/deputy-previous-$review.json"
        } >> "$GITHUB_OUTPUT"

    - name: Install the sandbox
      if: inputs.sandbox == 'true' && inputs.post == '' && inputs.rerun != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/install_sandbox.sh"

    # Only pull_request_target reads no cache that a pull request's own jobs can write. Such an entry could forge a pass,
    # or unpack over this Action. An entry cannot be replaced, so each attempt saves a new one, and this takes the newest.
    - name: Restore the previous result
      id: restore
      if: github.event_name == 'pull_request_target' && inputs.post == '' && inputs.rerun != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.install.outputs.previous }}
        key: deputy-${{ steps.install.outputs.review }}-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: deputy-${{ steps.install.outputs.review }}-${{ github.event.pull_request.number }}-
    - name: Review
      id: review
      if: inputs.post == '' && inputs.rerun != 'true'
      shell: bash
      env:
        KEY: ${{ inputs.anthropic-api-key }}
        TOKEN: ${{ inputs.github-token }}
        BASE: ${{ inputs.base }}
        REVIEWERS: ${{ inputs.reviewers }}
        FAIL_ON: ${{ inputs.fail-on }}
        BUDGET: ${{ inputs.max-budget-usd }}
        ARGS: ${{ inputs.args }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        PREVIOUS: ${{ steps.install.outputs.previous }}
      run: |
        if [ -n "$KEY" ]; then export ANTHROPIC_API_KEY="$KEY"; fi
        if [ -n "$TOKEN" ]; then
          export GITHUB_TOKEN="$TOKEN"
          set -- --pr
        # With --pr, deputy checks the checkout itself.
        elif [[ -n "$PULL_HEAD" && -z "$BASE" && "$ARGS" != *--diff* ]] && ! git merge-base --is-ancestor "$PULL_HEAD" HEAD; then
          echo "::error::The checkout does not hold the pull request. Give actions/checkout fetch-depth: 0, and github.event.pull_request.head.sha as its ref."
          exit 2
        fi
        unset KEY TOKEN

        out="$(mktemp -d "$RUNNER_TEMP/deputy.XXXXXX")"
        printf 'result=%s\nrecording=%s\n' "$out/result.json" "$out/review.jsonl" >> "$GITHUB_OUTPUT"
        set -- "$@" --format github --out "json=$out/result.json" --record "$out/review.jsonl"
        if [ -f "$PREVIOUS" ]; then set -- "$@" --previous "$PREVIOUS"; fi
        if [ -n "$BASE" ]; then set -- "$@" --base "$BASE"; fi
        if [ -n "$REVIEWERS" ]; then set -- "$@" --reviewers "$REVIEWERS"; fi
        if [ -n "$FAIL_ON" ]; then set -- "$@" --fail-on "$FAIL_ON"; fi
        if [ -n "$BUDGET" ]; then set -- "$@" --max-budget-usd "$BUDGET"; fi
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then set -- "$@" "$arg"; fi
        done <<< "$ARGS"
        exec node "$GITHUB_ACTION_PATH/scripts/action/launcher.mjs" review "$@"
    # A run that failed before it began names no commit. The older result then stays the newest, with its findings.
    - name: Keep the result
      id: keep
      if: always() && steps.restore.outputs.cache-primary-key && steps.review.outputs.result
      shell: bash
      env:
        RESULT: ${{ steps.review.outputs.result }}
        PREVIOUS: ${{ steps.install.outputs.previous }}
      run: |
        if grep -qs "\"$(git rev-parse HEAD)\"" "$RESULT"; then
          cp "$RESULT" "$PREVIOUS"
          echo "kept=true" >> "$GITHUB_OUTPUT"
        fi
    - name: Save the result
      if: always() && steps.keep.outputs.kept
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.install.outputs.previous }}
        key: ${{ steps.restore.outputs.cache-primary-key }}
    - name: Upload the journal
      if: always() && inputs.upload-journal == 'true' && steps.review.outputs.recording
      uses: actions/upload-artifact@v4
      with:
        name: deputy-journal-${{ steps.install.outputs.review }}-${{ github.run_attempt }}
        path: ${{ steps.review.outputs.recording }}
        if-no-files-found: ignore

    - name: Post
      if: inputs.post != '' && inputs.rerun != 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token || github.token }}
        RESULT: ${{ inputs.post }}
        ARGS: ${{ inputs.args }}
      run: |
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then set -- "$@" "$arg"; fi
        done <<< "$ARGS"
        exec node "$GITHUB_ACTION_PATH/scripts/action/launcher.mjs" post "$@" -- "$RESULT"
