"""Runs the checkout's `isomer` launcher."""

import json
import os
import subprocess
from pathlib import Path

from engines.engine import Table

PROJECT_DIRECTORY = Path(__file__).parents[5]
LAUNCHER = os.environ.get("ISOMER", PROJECT_DIRECTORY / "isomer")


def run_isomer(*arguments, expected_status=0):
    """Returns the standard output of a command that must exit with `expected_status`."""
    result = subprocess.run([LAUNCHER, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == expected_status, \
        f"isomer {arguments} exited with {result.returncode}:\n{result.stdout}{result.stderr}"
    return result.stdout


def run_translation(command, source, target_format, *options):
    """Runs `sync` or `migrate`, and returns the JSON result of the target."""
    output = run_isomer(command, source.location, "--from", source.format, "--to", target_format, "--json", *options)
    [table] = json.loads(output)["tables"]
    [target] = table["targets"]
    return target


def translate_table(command, source, target_format, *options):
    """Runs `sync` or `migrate`, and returns the target."""
    return Table(target_format, run_translation(command, source, target_format, *options)["location"])
