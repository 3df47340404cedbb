"""From ranks to ratings and decisions. The deal is the unit throughout, never the match."""
