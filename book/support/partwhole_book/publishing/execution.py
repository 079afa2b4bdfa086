"""Chapters run before Sphinx reads them, since their Markdown quotes what their cells compute."""

import os
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import joblib
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from sphinx.util import logging
from traitlets.config import Config

from partwhole_book.outputs import FRAMES_SWITCH

MOST_KERNELS = 4  # each may take a gigabyte
_LOG = logging.getLogger(__name__)


def workers() -> int:
    """How many chapters are run, or read, at once."""
    return min(joblib.cpu_count(), MOST_KERNELS)


def executed_path(app: Any, page: str) -> Path:
    """Where the build keeps a page's executed notebook."""
    return Path(app.doctreedir).parent / "executed" / f"{page}.ipynb"


def is_notebook(app: Any, page: str) -> bool:
    """Whether a page is made from a notebook."""
    return Path(app.env.doc2path(page)).suffix == ".ipynb"


def _run_cells(notebook: NotebookNode, timeout: int) -> None:
    """The kernel starts in a scratch folder, so that a chapter's files stay out of the sources."""
    with TemporaryDirectory() as private:
        # Sockets in a private folder: kernels that start together may choose the same TCP port.
        sockets = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
        client = NotebookClient(
            notebook,
            timeout=timeout,
            record_timing=False,
            resources={"metadata": {"path": private}},
            config=Config(KernelManager=Config(sockets)),
        )
        client.execute(env=os.environ | {FRAMES_SWITCH: "1", "OMP_NUM_THREADS": "1"})


def _execute(source: Path, target: Path, timeout: int) -> tuple[float, str]:
    """The seconds that a notebook took, and what stopped it, if anything did."""
    notebook = nbformat.read(source, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = []  # after a failure, the stored ones would pass for new
    started = perf_counter()
    failure = ""
    try:
        _run_cells(notebook, timeout)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        failure = str(error)
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)
    return perf_counter() - started, failure


def execute_notebooks(app: Any, environment: Any, pages: list[str]) -> None:
    """Run each notebook that Sphinx is about to read.

    A failure ends the build once all have run. Reading on would bury it under a warning for each
    number and figure that the chapter did not reach.
    """
    timeout = app.config.nb_execution_timeout
    failed = []
    with ProcessPoolExecutor(workers()) as pool:
        runs = {}
        for page in pages:
            if is_notebook(app, page):
                source = Path(environment.doc2path(page))
                runs[pool.submit(_execute, source, executed_path(app, page), timeout)] = page
        for run in as_completed(runs):
            seconds, failure = run.result()
            if failure:
                _LOG.warning("the notebook failed:\n%s", failure, location=runs[run])
                failed.append(runs[run])
            else:
                _LOG.info("%s ran in %.0f s", runs[run], seconds)
    if failed:
        # Jupyter Book answers any other exception with a traceback.
        raise SystemExit(f"These pages failed to run: {', '.join(sorted(failed))}")
