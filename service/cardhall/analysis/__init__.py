"""What logged matches show of their players: mistakes and luck."""
