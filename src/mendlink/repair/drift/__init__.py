"""Links that still answer, but no longer with the page that was cited."""
