"""Where shuffles and rolls come from."""
