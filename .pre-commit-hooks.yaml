# A review takes a minute and spends quota, so neither hook runs at each commit unless you ask.
- id: challenge-plans
  name: review plans
  description: Give each changed plan its own verdict.
  entry: challenge-plans run --each --sink terminal
  args: [--enforce, --allow, discuss]
  language: rust
  files: (?i)(^|/)((plans?|specs?)/.*|([^/]*[-_.])?(plan|spec))\.md$
  stages: [pre-push, manual]
  require_serial: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: challenge-plans-staged
  name: review the staged change
  description: Review the staged diff as one artifact.
  entry: challenge-plans run --staged --sink terminal
  args: [--enforce, --allow, discuss]
  language: rust
  pass_filenames: false
  always_run: true
  stages: [manual]
  verbose: true
  minimum_pre_commit_version: 3.2.0
