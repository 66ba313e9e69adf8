"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import sys
from pathlib import Path
from typing import Any

from nnsim.errors import NnsimError
from nnsim.files import is_there
from nnsim.log import NO_MEMORY, Fault, log_path, start_log


def main() -> None:
    from typer import TyperException

    from nnsim.cli.commands import COMMANDS, app

    start_log()
    arguments = sys.argv[1:]
    first = arguments[0] if arguments else None
    # `nnsim` and `nnsim FILE` open the window; any other bare word is a mistyped command.
    if first is None or (first not in COMMANDS and (Path(first).suffix or is_there(Path(first)))):
        arguments = ["open", *arguments]
    try:
        sys.exit(app(arguments, prog_name="nnsim", standalone_mode=False) or 0)
    except TyperException as error:
        command = f"nnsim {arguments[0]}" if arguments[0] in COMMANDS else "nnsim"
        usage: Any = error
        print(f"nnsim: {usage.format_message()}\nUsage is in `{command} --help`.", file=sys.stderr)
        sys.exit(2)
    except NnsimError as error:
        sys.exit(f"nnsim: {error}")
    except MemoryError:
        sys.exit(f"nnsim: {NO_MEMORY}")
    except Exception as error:
        sys.exit(f"nnsim: {Fault.logged(error).summary} The details are in {log_path()}.")
