"""Pages or headings, and what is missing, to ranked candidates; no I/O."""
