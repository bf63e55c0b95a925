"""Data sets: their descriptions, simulated twins, public downloads and the stored form."""
