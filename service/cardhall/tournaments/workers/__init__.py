"""Playing matches among Python bots in other processes, or on a Ray cluster."""
