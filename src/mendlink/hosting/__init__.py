"""How a static host answers: which file it serves for a path, and its redirect rules. No I/O."""
