from hotorder.cli.parsing import AddCommand


def register(command: AddCommand) -> None:
    pass
