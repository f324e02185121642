# The vendors release often, and a new release can undo the isolation that the pinned ones keep.
name: Newest CLIs

on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  real-clis:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      CHALLENGE_PLANS_TEST_CLIS_TAG: latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The tests of repository access start Codex's sandbox.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo test --locked --no-fail-fast -- --ignored real_clis
      - name: Show the versions that were tested
        if: always()
        run: npm ls --prefix target/clis
