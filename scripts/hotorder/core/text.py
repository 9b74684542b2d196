"""Keeping users' names as text wherever they are shown."""


def for_spreadsheet(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text.

    >>> for_spreadsheet("=1+1"), for_spreadsheet("main"), for_spreadsheet(-1)
    ("'=1+1", 'main', -1)
    """
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky else value
