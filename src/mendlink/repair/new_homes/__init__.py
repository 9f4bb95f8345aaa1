"""Finding where a dead page went, when no redirect says so."""
