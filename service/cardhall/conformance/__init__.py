"""Checks that a bot copes with the faults of a real server and network."""
