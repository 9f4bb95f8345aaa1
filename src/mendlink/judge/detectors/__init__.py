"""What one response shows, a detector a file."""
