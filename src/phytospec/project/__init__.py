"""Whole projects: making one, running a preset in a copy, and checking that results reproduce."""
