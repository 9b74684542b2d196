"""Running a notebook on the results of one suite."""

import os
import tempfile
from pathlib import Path

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient


def execute(source: Path, executed: Path) -> None:
    """A cell that raises fails the job."""
    notebook = nbformat.read(source, as_version=4)  # type: ignore[no-untyped-call]
    results = {"HOTORDER_RESULTS": str(executed.parents[1])}
    with tempfile.TemporaryDirectory() as private:  # for the kernel's sockets, so it opens no port
        kernel = AsyncKernelManager(transport="ipc", ip=f"{private}/kernel")
        client = NotebookClient(notebook, kernel, record_timing=False)
        client.execute(env=os.environ | results, cleanup_kc=True)
    nbformat.write(notebook, executed)  # type: ignore[no-untyped-call]
