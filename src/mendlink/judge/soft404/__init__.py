"""Missing pages that answer with status 200."""
