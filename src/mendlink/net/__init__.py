"""The client, the guard and the pacer, for every request that checks a link."""
