"""Process pools, their fair sharing, and time limits."""
