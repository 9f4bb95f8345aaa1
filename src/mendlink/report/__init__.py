"""Results to text; a file a format."""
