"""The site models of files that no known generator publishes: a built site, and a repository."""
