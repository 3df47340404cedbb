"""Tournaments in a server's memory: committing their changes, and keeping them going."""
