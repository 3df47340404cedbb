"""From a log's entries back to its positions."""
