"""What the benchmarks share."""

import json
import subprocess
import sys
from time import perf_counter


def nnsim_json(*arguments: object) -> dict:
    """Run a command as a user would. Adds `process_seconds` to what it prints."""
    command = [sys.executable, "-m", "nnsim", *map(str, arguments), "--json"]
    started = perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout) | {"process_seconds": perf_counter() - started}
