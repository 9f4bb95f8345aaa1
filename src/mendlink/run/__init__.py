"""One run of the engine: inputs to a report."""
