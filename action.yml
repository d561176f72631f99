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

outputs:
  result:
    description: The path of the JSON result.
    value: ${{ steps.review.outputs.result }}
  recording:
    description: The path of the journal, for deputy replay and deputy report.
    value: ${{ steps.review.outputs.recording }}
  program:
    description: The path of deputy's launcher, for a later step to run with node.
    value: ${{ steps.names.outputs.folder }}/scripts/npm_launcher.mjs

runs:
  using: composite
  steps:
    - name: Name the caches
      id: names
      shell: bash
      env:
        # Two reviews of one pull request, such as two shards, each keep a result of their own.
        REVIEW: ${{ github.workflow }} ${{ github.job }} ${{ inputs.reviewers }} ${{ inputs.args }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        source="$(find cli.ts deno.json deno.lock package.json docs lib scripts -type f -print0 | LC_ALL=C sort -z |
          xargs -0 git hash-object --no-filters -- | git hash-object --stdin)"
        review="$(git hash-object --stdin <<< "$REVIEW")"
        {
          echo "folder=$(pwd -P)"
          echo "program=deputy-program-$RUNNER_OS-$RUNNER_ARCH-$source"
          echo "results=deputy-result-$review-$NUMBER"
          echo "previous=$RUNNER_TEMP/deputy-previous-$review.json"
        } >> "$GITHUB_OUTPUT"

    - name: Restore the program
      id: program
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.names.outputs.program }}
        path: |
          ${{ steps.names.outputs.folder }}/dist/npm
          ${{ steps.names.outputs.folder }}/node_modules
    # In the action's own folder, where the change under review cannot configure npm or Deno.
    - name: Build deputy
      if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm install --include=optional --ignore-scripts --no-package-lock --no-audit --no-fund
        npm run prepare
    - name: Save the program
      if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.names.outputs.program }}
        path: |
          ${{ steps.names.outputs.folder }}/dist/npm
          ${{ steps.names.outputs.folder }}/node_modules

    - name: Install the sandbox
      if: inputs.post == '' && inputs.sandbox != 'false' && inputs.sandbox != ''
      shell: bash
      env:
        SANDBOX: ${{ inputs.sandbox }}
      run: |
        if [ "$SANDBOX" != true ]; then
          echo "::error::The input sandbox must be true or false."
          exit 2
        fi
        bash "$GITHUB_ACTION_PATH/scripts/install_sandbox.sh"

    # A cache entry cannot be replaced, so each attempt saves a new one. This takes the newest for this commit, or else
    # the newest of the pull request.
    - name: Restore the previous result
      if: inputs.post == '' && github.event.pull_request
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.names.outputs.previous }}
        key: ${{ steps.names.outputs.results }}-${{ github.event.pull_request.head.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          ${{ steps.names.outputs.results }}-${{ github.event.pull_request.head.sha }}-
          ${{ steps.names.outputs.results }}-
    - name: Review
      id: review
      if: inputs.post == ''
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
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        PREVIOUS: ${{ steps.names.outputs.previous }}
      run: |
        if [ -n "$KEY" ]; then export ANTHROPIC_API_KEY="$KEY"; fi
        if [ -n "$TOKEN" ]; then export GITHUB_TOKEN="$TOKEN"; set -- --pr; fi
        unset KEY TOKEN

        if [ -n "$PULL_HEAD" ] && [ -z "$BASE" ] && [[ "$ARGS" != *--diff* ]]; then
          advice="Give actions/checkout fetch-depth: 0, and github.event.pull_request.head.sha as its ref."
          if ! git merge-base --is-ancestor "$PULL_HEAD" HEAD; then
            echo "::error::The checkout does not hold the pull request. $advice"
            exit 2
          elif [ "$(git rev-parse HEAD)" != "$PULL_HEAD" ]; then
            echo "::warning::The checkout is not the pull request's head, so findings may miss their lines. $advice"
          fi
        fi

        base="${BASE:-${QUEUE_BASE:-origin/${GITHUB_BASE_REF:?outside a pull request or a merge queue, set the input base}}}"
        out="$(mktemp -d "$RUNNER_TEMP/deputy.XXXXXX")"
        printf 'result=%s\nrecording=%s\n' "$out/result.json" "$out/review.jsonl" >> "$GITHUB_OUTPUT"
        set -- "$@" --base "$base" --expect-changes --format github --out "json=$out/result.json" --record "$out/review.jsonl"
        if [ -n "$PULL_HEAD" ]; then set -- "$@" --previous "$PREVIOUS"; fi
        if [ -n "$REVIEWERS" ]; then set -- "$@" --reviewers "$REVIEWERS"; fi
        if [ -n "$FAIL_ON" ]; then set -- "$@" --fail-on "$FAIL_ON"; fi
        if [ -n "$BUDGET" ]; then set -- "$@" --max-budget-usd "$BUDGET"; fi
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then set -- "$@" "$arg"; fi
        done <<< "$ARGS"
        exec node "$GITHUB_ACTION_PATH/scripts/npm_launcher.mjs" review "$@"
    # A run that failed before it began names no commit. The older result then stays the newest, with its findings.
    - name: Keep the result
      id: keep
      if: always() && github.event.pull_request && steps.review.outputs.result
      shell: bash
      env:
        RESULT: ${{ steps.review.outputs.result }}
        PREVIOUS: ${{ steps.names.outputs.previous }}
      run: |
        if grep -qs "\"$(git rev-parse HEAD)\"" "$RESULT"; then
          cp "$RESULT" "$PREVIOUS"
          echo "kept=true" >> "$GITHUB_OUTPUT"
        fi
    - name: Save the result
      if: always() && steps.keep.outputs.kept
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.names.outputs.previous }}
        key: ${{ steps.names.outputs.results }}-${{ github.event.pull_request.head.sha }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Post
      if: inputs.post != ''
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token || github.token }}
        RESULT: ${{ inputs.post }}
        ARGS: ${{ inputs.args }}
      run: |
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then set -- "$@" "$arg"; fi
        done <<< "$ARGS"
        exec node "$GITHUB_ACTION_PATH/scripts/npm_launcher.mjs" post "$@" -- "$RESULT"
