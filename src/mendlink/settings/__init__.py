"""Settings: plain frozen data, a file for each group, and their loader."""
