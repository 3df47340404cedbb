"""Three games that plug into Cardhall, each in one file."""
