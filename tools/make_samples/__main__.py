"""Remakes the named samples, or all of them:

    python -m tools.make_samples [NAME ...]

Each sample keeps its examples inside its project, so a copy saved anywhere still has them.
"""

import argparse
import importlib
import pkgutil
from pathlib import Path

makers = {}
for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if found.name != "__main__":
        makers |= getattr(importlib.import_module(f".{found.name}", __package__), "SAMPLES", {})

parser = argparse.ArgumentParser(description="Remakes the named samples, or all of them.")
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(makers))
names = parser.parse_args().names
if unknown := set(names) - set(makers):
    parser.error(f"no such sample: {', '.join(sorted(unknown))}")
for name in names or makers:
    makers[name]()
