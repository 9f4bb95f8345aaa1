"""A real browser, for the pages that plain requests cannot judge. It needs the extra `browser`."""
