"""How long a user waits, and what nnsim costs meanwhile: each figure beside its bound.

    python benchmarks/response.py [NAME ...] [--data DATA_FOLDER]

Each is measured in fresh processes, and the window through the real command, so it needs a screen
(Xvfb will do). Only `memory` needs the data folder, for images/mnist. Repeated figures are medians.
The exit status is 1 if a figure falls short or could not be measured.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

from waits import commands
from waits.figures import Setup

MEASUREMENTS = {
    "ready": partial(commands.typical, name="starting.ready"),
    "first-training": commands.first_training,
    "first-point": partial(commands.typical, name="starting.later_training"),
    "help": commands.help_text,
    "predict": commands.predict,
    "answer": partial(commands.inside, name="answering.one_answer"),
    "edits": partial(commands.inside, name="editing.edits"),
    "plot": partial(commands.inside, name="large.long_plot"),
    "pictures": partial(commands.inside, name="large.many_pictures"),
    "idle": partial(commands.inside, name="idling.idle"),
    "memory": commands.memory,
}
NEED_FULL_CACHE = {"ready", "first-point", "memory"}  # the others wait for it, or train, first


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help=f"of {', '.join(MEASUREMENTS)}; all if left out")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--small", action="store_true", help="small sizes, for a trial run")
    arguments, short = parser.parse_args(), False
    if unknown := set(arguments.names) - set(MEASUREMENTS):
        parser.error(f"there is no measurement {unknown.pop()}")
    for name in arguments.names or MEASUREMENTS:
        with tempfile.TemporaryDirectory() as folder:
            setup = Setup(Path(folder), arguments.data, arguments.small)
            try:
                if name in NEED_FULL_CACHE:
                    commands.run(setup, sys.executable, "-m", "nnsim.project.precompile")
                for figure in MEASUREMENTS[name](setup):
                    print(figure, flush=True)
                    short |= figure.falls_short
            except ChildProcessError as error:
                print(f"{name} was NOT MEASURED. {error}", flush=True)
                short = True
    sys.exit(short)


if __name__ == "__main__":
    main()
