"""Adopting the checker on an existing site: baselines, `--since` and `.lycheeignore`."""
