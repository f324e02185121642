# Reviews a merge request. docs/using/ci.md says how to include it, and which variables to set.
challenge-plans:
  image: rust:1
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    REVIEW_SOURCE: https://github.com/OWNER/challenge-plans
    REVIEW_VERSION: v0.2.0
    REVIEW_CLIS: "@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4"
    # A glob, such as docs/plans/**/*.md. Without one, the diff is reviewed.
    REVIEW_PLANS: ""
    REVIEW_ARGS: --enforce --allow discuss
  cache:
    - key: challenge-plans-$REVIEW_VERSION
      paths: [.review/program]
      when: always
    - key: challenge-plans-store-$CI_MERGE_REQUEST_IID
      paths: [.review/store]
      when: always
  script:
    - |
      if [ -n "$(git ls-files .review)" ]; then
        echo "error: .review holds this job's program and history, and must not be committed" >&2
        exit 2
      fi
      # GitLab caches only what is in the project, where it would count as part of the change.
      mkdir -p .git/info .review/reports
      echo /.review/ >> .git/info/exclude
      review="$CI_PROJECT_DIR/.review"
      export XDG_DATA_HOME="$review/store"
    - |
      # A merged-results pipeline also holds what has reached the target branch meanwhile.
      base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
      artifact=(--base "$base")
      # What earlier steps left in the project may be a login, and is no part of the merge request.
      if [ -n "$(git status --porcelain --untracked-files=normal)" ]; then
        artifact=(--commit "$base..HEAD")
      fi
      if [ -n "$REVIEW_PLANS" ]; then
        git diff --name-only -z --no-renames --diff-filter=d "$base...HEAD" -- ":(glob)$REVIEW_PLANS" > "$review/plans"
        artifact=(--settings-from "$base" --each)
        while IFS= read -r -d '' plan; do
          if [ -L "$plan" ]; then
            echo "error: a plan is a symbolic link, which could lead to a secret" >&2
            exit 2
          fi
          artifact+=("./$plan")
        done < "$review/plans"
        if [ ! -s "$review/plans" ]; then
          echo "This merge request changes no plan, so there is nothing to review."
          echo "[]" > "$review/reports/code-quality.json"
          exit 0
        fi
      fi
    # Outside the project, so that its Cargo and npm settings do not apply.
    - |
      if [ ! -x "$review/program/bin/challenge-plans" ]; then
        name="challenge-plans-$(uname -m)-unknown-linux-gnu"
        url="$REVIEW_SOURCE/releases/download/$REVIEW_VERSION/$name.tar.gz"
        download="$(mktemp -d)"
        if curl -fsSL -o "$download/$name.tar.gz" "$url" && curl -fsSL -o "$download/sum" "$url.sha256"; then
          read -r sum _ < "$download/sum"
          echo "$sum  $download/$name.tar.gz" | sha256sum --check --quiet
          mkdir -p "$review/program/bin"
          tar -xzf "$download/$name.tar.gz" -C "$review/program/bin" --strip-components=1 "$name/challenge-plans"
        else
          (cd / && cargo install --locked --git "$REVIEW_SOURCE" --tag "$REVIEW_VERSION" --root "$review/program" challenge-plans)
        fi
      fi
      read -ra clis <<< "$REVIEW_CLIS"
      if [ "${#clis[@]}" -gt 0 ]; then
        apt-get update -qq && apt-get install -qq -y --no-install-recommends npm > /dev/null
        (cd / && npm install --global "${clis[@]}")
      fi
      if [ -n "${CODEX_AUTH_FILE:-}" ]; then
        CODEX_HOME="$(mktemp -d)" && export CODEX_HOME
        cp "$CODEX_AUTH_FILE" "$CODEX_HOME/auth.json"
      fi
    - |
      read -ra flags <<< "$REVIEW_ARGS"
      "$review/program/bin/challenge-plans" run "${artifact[@]}" "${flags[@]}" --sink terminal \
        --output gitlab="$review/reports/code-quality.json" \
        --output json="$review/reports/report.json" \
        --output html="$review/reports/report.html"
  artifacts:
    when: always
    expose_as: challenge-plans
    paths: [.review/reports/]
    reports:
      codequality: .review/reports/code-quality.json
