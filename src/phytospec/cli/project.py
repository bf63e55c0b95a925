import argparse


def register(commands: argparse._SubParsersAction) -> None:
    """Add the commands."""
