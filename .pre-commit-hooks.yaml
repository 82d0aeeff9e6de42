- id: binoc-draft
  name: draft the data changelog
  description: Prints what the staged change does to the data. Never blocks a commit.
  entry: git-binoc draft
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: binoc-check
  name: check the data change
  description: Blocks a commit whose data change carries a tag in check.fail_on.
  entry: git-binoc check --staged
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: 3.2.0

- id: binoc-record
  name: record the data change
  description: Attaches the commit's changeset as a git note.
  entry: git-binoc record --hook
  language: python
  stages: [post-commit, post-merge]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: 3.2.0
