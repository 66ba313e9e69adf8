"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import os
import sys
from pathlib import Path

from nnsim.errors import NnsimError
from nnsim.files import is_there
from nnsim.log import NO_MEMORY, Fault, log_path, start_log


def main() -> None:
    from nnsim.cli.commands import COMMANDS, app

    start_log()
    arguments = sys.argv[1:]
    first = arguments[0] if arguments else None
    # `nnsim` and `nnsim FILE` open the window; any other bare word is a mistyped command.
    if first is None or (first not in COMMANDS and (Path(first).suffix or is_there(Path(first)))):
        arguments = ["open", *arguments]
    try:
        app(arguments, prog_name="nnsim")
    except NnsimError as error:
        sys.exit(f"nnsim: {error}")
    except MemoryError:
        sys.exit(f"nnsim: {NO_MEMORY}")
    except BrokenPipeError:  # as after `nnsim predict ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        sys.exit(f"nnsim: {Fault.logged(error).summary} The details are in {log_path()}.")
