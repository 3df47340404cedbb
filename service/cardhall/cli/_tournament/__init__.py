"""The parts of `cardhall tournament`."""
