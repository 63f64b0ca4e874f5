"""Calls functions in a long-lived process with another Python environment.

Run as a program, this module answers pickled requests on its standard streams.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

from engines.engine import EngineError, get_tool_directory


class Worker:
    def __init__(self, environment_name, log_path):
        python = get_tool_directory(environment_name) / "bin/python"
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "TZ": "UTC"}
        self._log_path = log_path
        with open(log_path, "w") as log:
            self._process = subprocess.Popen([python, "-m", __name__], cwd=log_path.parent, env=environment,
                                             stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)

    def call_function(self, function, *arguments):
        """Runs a module-level `function` in the worker, and raises `EngineError` if it fails."""
        pickle.dump((function, arguments), self._process.stdin)
        self._process.stdin.flush()
        if not self._process.stdout.peek():
            raise RuntimeError(f"The worker exited in {function.__name__}:\n{self._log_path.read_text()[-4000:]}")
        result, error = pickle.load(self._process.stdout)
        if error:
            raise EngineError(error)
        return result

    def close(self):
        self._process.kill()
        self._process.wait()


def serve_requests():
    # Engines and their child processes print to standard output, so responses use a private descriptor.
    responses = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            response = function(*arguments), None
        except BaseException as error:  # A Rust panic is not an Exception.
            response = None, f"{type(error).__name__}: {error}"
        pickle.dump(response, responses)
        responses.flush()


if __name__ == "__main__":
    serve_requests()
