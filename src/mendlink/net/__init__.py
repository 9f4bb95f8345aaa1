"""The client, the guard and the pacer: the only way out."""
