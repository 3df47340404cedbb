"""Looking back at matches, and taking in log files."""
