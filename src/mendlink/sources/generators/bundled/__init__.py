"""What the generators that are built on a JavaScript bundler have in common."""
