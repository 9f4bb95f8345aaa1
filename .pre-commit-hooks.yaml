- id: mendlink
  name: mendlink
  description: Check links to files and headings, without the network.
  language: python
  entry: mendlink check --offline --tracked-only
  # Removing a file or a heading breaks links in files that the commit does not touch.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
