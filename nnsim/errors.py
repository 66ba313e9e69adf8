"""The two exceptions that cross package borders."""


class NnsimError(Exception):
    """A mistake that the user can mend. The message names the cause in one or two plain lines."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
