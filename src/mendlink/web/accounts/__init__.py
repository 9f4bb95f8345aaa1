"""Who may come in. Nothing here needs the web framework, so the command line uses it too."""
