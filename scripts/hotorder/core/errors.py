"""The one exception that blames the input and not hotorder."""


class HotorderError(Exception):
    """Bad input or a missing tool. The message is one line that names the cause."""
