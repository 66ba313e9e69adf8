"""Makes seeded random actions on the real window, off screen, and reports what went wrong."""

import argparse
import faulthandler
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_FROZEN_SECONDS = 180


def main() -> int:
    parser = argparse.ArgumentParser("python -m tools.random_actions", description=__doc__)
    parser.add_argument("--actions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="print each action before it")
    options = parser.parse_args()

    def say(line: str) -> None:
        faulthandler.dump_traceback_later(_FROZEN_SECONDS, exit=True)
        if options.verbose:
            print(line, flush=True)

    faulthandler.enable()
    with TemporaryDirectory(prefix="nnsim-") as home:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        for kind in ("CONFIG", "STATE", "DATA"):
            os.environ[f"XDG_{kind}_HOME"] = f"{home}/{kind.lower()}"
        from PySide6.QtWidgets import QApplication

        from tools.random_actions.driver import Driver

        QApplication(["nnsim"])
        (folder := Path(home, "files")).mkdir()
        report = Driver(options.seed, folder, say).run(options.actions)
    for fault, before in report.faults.items():
        print(fault, "after:", *before, "", sep="\n")
    print(f"{report.actions.total():,} actions in {len(report.places):,} places")
    for counts in (report.actions, report.states):
        print(", ".join(f"{name} {count:,}" for name, count in counts.most_common()))
    print(f"{len(report.faults)} faults")
    return bool(report.faults)


if __name__ == "__main__":
    sys.exit(main())
