"""The streams, memory and caches that all callers share."""
