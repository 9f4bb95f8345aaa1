"""Web links that are looked up among local files; a file for each way of knowing where."""
