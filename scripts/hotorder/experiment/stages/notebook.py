"""Running a notebook on the results of one suite."""

import tempfile
from pathlib import Path

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient


def execute(source: Path, results: str, executed: Path) -> None:
    """A first cell is added that names the folder of `results`. One that raises fails the job."""
    notebook = nbformat.read(source, as_version=4)  # type: ignore[no-untyped-call]
    setting = nbformat.v4.new_code_cell(f"RESULTS = {results!r}")  # type: ignore[no-untyped-call]
    notebook.cells.insert(1, setting)
    with tempfile.TemporaryDirectory() as private:  # for the kernel's sockets, so it opens no port
        kernel = AsyncKernelManager(transport="ipc", ip=f"{private}/kernel")
        client = NotebookClient(notebook, kernel, record_timing=False)
        client.execute(cleanup_kc=True)
    nbformat.write(notebook, executed)  # type: ignore[no-untyped-call]
