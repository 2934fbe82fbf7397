"""Rules of the source that no linter holds."""

import re
from collections import Counter

import pytest
from helpers import ROOT

from smt_morph.workflow import versions

SOURCES = {path: path.read_text("utf-8") for path in (ROOT / "smt_morph").rglob("*.py")}


def reached_from(module):
    """All that the code version of a stage in `module` covers."""
    seen, waiting = set(), [module]
    while waiting:
        fresh = versions._imports(waiting.pop()) - seen
        seen |= fresh
        waiting += fresh - versions.LIBRARIES
    return seen


@pytest.mark.parametrize("module", ["system.translator", "training"])
def test_translation_depends_on_neither_canonical_nor_pytorch(module):
    reached = reached_from(f"smt_morph.{module}")
    assert "numba" in reached
    assert [name for name in reached if "canonical" in name or name == "torch"] == []


def test_a_tagger_does_not_depend_on_the_gru():
    assert "smt_morph.canonical.gru" not in reached_from("smt_morph.canonical.tagger")


def test_canonical_has_no_circle_of_imports():
    modules = [f"smt_morph.canonical.{p.stem}" for p in SOURCES if p.parent.name == "canonical"]
    assert [module for module in modules if module in reached_from(module)] == []


def test_nothing_is_imported_for_its_side_effect():
    assert [path.name for path, text in SOURCES.items() if "noqa: F401" in text] == []


def test_no_class_name_is_defined_twice():
    names = Counter(re.findall(r"^class (\w+)", "".join(SOURCES.values()), re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []
