name: deputy review
description: Gate a change on parallel read-only reviewers. Needs a checkout with fetch-depth 0, and Node 20 or later.

inputs:
  anthropic-api-key:
    description: The API key. Leave it out if the job's environment has one.
  base:
    description: "The ref to compare with, and to read the configuration from. Default: the pull request's base branch."
  reviewers:
    description: Agent types, separated by commas.
    default: diff-reviewer
  fail-on:
    description: The least severity that blocks; critical, important or minor.
    default: important
  max-budget-usd:
    description: A ceiling on the cost.
    default: "5"
  args:
    description: More arguments for deputy review, one to a line. No shell reads them.

outputs:
  result:
    description: The path of the JSON result.
    value: ${{ steps.review.outputs.result }}
  recording:
    description: The path of the journal, for deputy replay and deputy report.
    value: ${{ steps.review.outputs.recording }}

runs:
  using: composite
  steps:
    # In the action's own folder, where the change under review cannot configure npm or Deno.
    - name: Build deputy
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm install --include=optional --ignore-scripts --no-package-lock --no-audit --no-fund
        npm run prepare
    - name: Review
      id: review
      shell: bash
      env:
        KEY: ${{ inputs.anthropic-api-key }}
        BASE: ${{ inputs.base }}
        REVIEWERS: ${{ inputs.reviewers }}
        FAIL_ON: ${{ inputs.fail-on }}
        BUDGET: ${{ inputs.max-budget-usd }}
        ARGS: ${{ inputs.args }}
      run: |
        if [ -n "$KEY" ]; then export ANTHROPIC_API_KEY="$KEY"; fi
        unset KEY
        base="${BASE:-origin/${GITHUB_BASE_REF:?outside a pull request, set the input base}}"
        out="$(mktemp -d "$RUNNER_TEMP/deputy.XXXXXX")"
        printf 'result=%s\nrecording=%s\n' "$out/result.json" "$out/review.jsonl" >> "$GITHUB_OUTPUT"
        set -- --base "$base" --reviewers "$REVIEWERS" --fail-on "$FAIL_ON" --max-budget-usd "$BUDGET" \
          --format github --out "json=$out/result.json" --record "$out/review.jsonl"
        while IFS= read -r arg; do
          if [ -n "$arg" ]; then set -- "$@" "$arg"; fi
        done <<< "$ARGS"
        exec node "$GITHUB_ACTION_PATH/scripts/npm_launcher.mjs" review "$@"
