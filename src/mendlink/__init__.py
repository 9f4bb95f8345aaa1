"""mendlink finds dead links, watches them over time, and mends them."""

__version__ = "0.1.0"
