"""Keeping tournaments going: dealing their matches and collecting the results."""
