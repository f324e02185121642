name: challenge-plans
description: Review the plans or the diff of a pull request with two model families, and gate on the verdict.
branding: {icon: check-circle, color: red}

inputs:
  plans:
    description: Globs, one a line. Each changed file that matches, or the feature's folder that holds it, gets its own verdict. Without any, the diff is reviewed.
    default: ""
  against:
    description: Files or folders, one a line, to hold the diff or the plans to, or the word none. Without any, a diff is held to the pull request's own plan.
    default: ""
  repo:
    description: Whether models read the repository. One of auto, true and false.
    default: auto
  gate:
    description: What fails the job. One of allow-discuss, enforce, strict and none.
    default: allow-discuss
  args:
    description: More arguments for `challenge-plans run`, one a line, such as --profile=fast.
    default: ""
  claude-token:
    description: A Claude subscription's token, from `claude setup-token`.
    default: ""
  codex-auth:
    description: The auth.json of a ChatGPT login that was made only for CI. It lasts about eight days, and is not allowed in a public repository.
    default: ""
  settings:
    description: A user's settings file, for API backends. Give their keys in `env`.
    default: ""
  forks:
    description: What to do with a fork or a Dependabot update that gets no secrets. Either fail or skip.
    default: fail
  label:
    description: The label with which a maintainer accepts the pull request's own dismissals.
    default: accept-dismissals
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  name:
    description: Tells this review's comment and history from those of another on the same pull request.
    default: review
  github-token:
    description: For the comment and the label.
    default: ${{ github.token }}
  install-only:
    description: Only install the program and put it on the PATH.
    default: "false"

outputs:
  verdict:
    description: The strictest verdict, or else nothing_to_review, skipped or unreviewed.
    value: ${{ steps.review.outputs.verdict }}
  json:
    description: The path of the JSON report, if there is one.
    value: ${{ steps.review.outputs.json }}
  sarif:
    description: The path of the SARIF log, if there is one.
    value: ${{ steps.review.outputs.sarif }}
  html:
    description: The path of the HTML page, if there is one.
    value: ${{ steps.review.outputs.html }}

runs:
  using: composite
  steps:
    - id: prepare
      name: See what there is to review
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/prepare.mjs"
      env:
        INPUT_PLANS: ${{ inputs.plans }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_CLAUDE_TOKEN: ${{ inputs.claude-token }}
        INPUT_CODEX_AUTH: ${{ inputs.codex-auth }}
        INPUT_SETTINGS: ${{ inputs.settings }}
        INPUT_FORKS: ${{ inputs.forks }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}

    - id: download
      name: Download challenge-plans
      if: steps.prepare.outputs.program-key != ''
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/download.mjs"
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - id: program
      if: steps.prepare.outputs.program-key != '' && steps.download.outputs.installed != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.prepare.outputs.program-key }}

    # From the action's own folder, so that the pull request's Cargo settings do not apply.
    - id: build
      name: Build challenge-plans
      if: steps.prepare.outputs.program-key != '' && steps.download.outputs.installed != 'true' && steps.program.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$PROGRAM"
      env:
        PROGRAM: ${{ steps.prepare.outputs.program }}

    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.program }}
        key: ${{ steps.prepare.outputs.program-key }}

    - if: steps.prepare.outputs.store-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.store }}
        key: ${{ steps.prepare.outputs.store-key }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.prepare.outputs.store-key }}

    - id: review
      name: Review
      if: inputs.install-only != 'true'
      shell: bash
      run: exec node "$GITHUB_ACTION_PATH/action/review.mjs"
      env:
        INPUT_PLANS: ${{ inputs.plans }}
        INPUT_AGAINST: ${{ inputs.against }}
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_REPO: ${{ inputs.repo }}
        INPUT_CLAUDE_TOKEN: ${{ inputs.claude-token }}
        INPUT_CODEX_AUTH: ${{ inputs.codex-auth }}
        INPUT_SETTINGS: ${{ inputs.settings }}
        INPUT_FORKS: ${{ inputs.forks }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}

    # Also after a failed gate or a cancelled run, since those replies were paid for.
    - if: always() && steps.prepare.outputs.store-key != '' && steps.review.outcome != 'skipped'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.store }}
        key: ${{ steps.prepare.outputs.store-key }}${{ github.run_id }}-${{ github.run_attempt }}
