"""Which links are checked when, and by which process."""
