"""The config that each study runs when it is given none."""

from pathlib import Path


def example_path(command: str) -> Path:
    return Path(__file__).with_name(f"{command}.toml")
