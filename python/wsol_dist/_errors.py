class Error(RuntimeError):
    """A failure whose message names the cause and, where there is one, the remedy."""


class InputError(Error, ValueError):
    """A bad argument, map or file."""
