"""What an organiser writes: a plan in TOML, and a roster in CSV."""
