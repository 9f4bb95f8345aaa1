"""What a broken local link was meant to be."""
