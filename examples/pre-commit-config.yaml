# Add to .pre-commit-config.yaml. Replace OWNER with the account that holds mendlink, then run `pre-commit autoupdate`.
repos:
  - repo: https://github.com/OWNER/mendlink
    rev: main
    hooks:
      - id: mendlink
        # On an old or a large site, fail only on what this commit breaks:
        # args: [--since, HEAD, --changed-only]
