"""Matches in memory, each a cache of its log, and what the server does for them unasked."""
