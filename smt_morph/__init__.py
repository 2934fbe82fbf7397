"""A workbench for translating with morphs instead of words."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Imported on first use, so that the command's --help need not wait for NumPy and Numba.
_HOMES = {
    "InputError": "support.errors",
    "Request": "experiment.plan",
    "Resources": "experiment.runner",
    "Run": "experiment.results",
    "SystemSettings": "system.settings",
    "Translator": "system.translator",
    "compare_files": "evaluate.compare",
    "run_experiment": "experiment.runner",
    "search_phrases": "report.search",
    "show_progress": "support.progress",
    "train": "system.training",
    "write_report": "report.html",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from smt_morph.evaluate.compare import compare_files as compare_files
    from smt_morph.experiment.plan import Request as Request
    from smt_morph.experiment.results import Run as Run
    from smt_morph.experiment.runner import Resources as Resources
    from smt_morph.experiment.runner import run_experiment as run_experiment
    from smt_morph.report.html import write_report as write_report
    from smt_morph.report.search import search_phrases as search_phrases
    from smt_morph.support.errors import InputError as InputError
    from smt_morph.support.progress import show_progress as show_progress
    from smt_morph.system.settings import SystemSettings as SystemSettings
    from smt_morph.system.training import train as train
    from smt_morph.system.translator import Translator as Translator


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
