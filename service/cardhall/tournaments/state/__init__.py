"""A tournament as a pure function of its log: the entries, and what they add up to."""
