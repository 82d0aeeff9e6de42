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
  description: Blocks a commit that fails the gate. It runs before there is a message, so it reads no trailer.
  entry: git-binoc check --staged
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  minimum_pre_commit_version: 3.2.0

- id: binoc-gate
  name: pass the data gate
  description: Blocks a commit that fails the gate, unless a Binoc-Accept trailer accepts the fault.
  entry: git-binoc check --staged
  args: [--message]
  language: python
  stages: [commit-msg]
  always_run: true
  require_serial: true
  verbose: true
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
