"""What `cardhall tournament` prints."""
