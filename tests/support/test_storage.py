import json
from importlib import import_module

import numpy as np
import pytest

from smt_morph.corpus.parallel import CleaningSettings
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings


@pytest.fixture
def saved(tmp_path):
    storage.save(Corpus.from_lines(["a b", "", "ä"]), tmp_path / "model")
    return tmp_path / "model"


def test_values_come_back_equal(tmp_path):
    value = {"x": [1, 2.5, None, ("ä", True)], "s": CleaningSettings(max_words=3), "a": np.eye(3).T}
    storage.save(value, tmp_path / "value")
    loaded = storage.load(tmp_path / "value")
    assert np.array_equal(loaded.pop("a"), value.pop("a"))
    assert loaded == value


def test_a_copy_outlives_the_model_that_it_shares_files_with(saved, tmp_path):
    storage.save(storage.load(saved), tmp_path / "copy")
    storage.save(Corpus.from_lines(["other"]), saved)
    assert list(storage.load(tmp_path / "copy").lines()) == ["a b", "", "ä"]


def test_an_array_changed_after_loading_is_saved_as_changed(saved, tmp_path):
    text = storage.load(saved)
    text.tokens[0] = 1
    storage.save(text, tmp_path / "copy")
    assert storage.load(tmp_path / "copy").sentence(0) == ["b", "b"]
    assert storage.load(saved).sentence(0) == ["a", "b"]


def test_any_damage_to_any_file_is_refused(saved):
    for path in sorted(saved.iterdir()):
        whole = path.read_bytes()
        flipped = whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:]
        for damaged in (whole[:-3], whole[:20], b"", flipped):
            path.write_bytes(damaged)
            with pytest.raises(InputError, match="model: the model is damaged"):
                storage.load(saved)
        path.write_bytes(whole)


def test_a_newer_format_and_another_kind_are_refused(saved):
    with pytest.raises(InputError, match="another kind"):
        storage.load(saved, Vocabulary)
    header = json.loads((saved / storage.HEADER).read_text())
    (saved / storage.HEADER).write_text(json.dumps(header | {"format_version": 99}))
    with pytest.raises(InputError, match="version 99"):
        storage.load(saved)


def test_saving_never_replaces_a_users_files(saved):
    (saved / "notes.txt").write_text("mine")
    for place in (saved, saved.parent, saved / "notes.txt"):
        with pytest.raises(InputError, match="choose another name"):
            storage.save([1], place)
    assert (saved / "notes.txt").read_text() == "mine"


@storage.stored("test-inner")
class Inner(Settings):
    width: int = 0

    @classmethod
    def upgraded(cls, fields, version):
        return {"width": fields["size"]}


@storage.stored("test-outer")
class Outer(Settings):
    parts: list[Inner] = []
    best: Inner | None = None


def test_older_fields_are_upgraded_at_any_depth(tmp_path):
    fields = {"parts": [{"dict": {"size": 1}}], "best": {"dict": {"size": 2}}}
    tree = [{"kind": "test-outer", "fields": fields}]
    header = {"format_version": 1, "checksum": storage._tree_digest(tree), "value": tree}
    (tmp_path / storage.HEADER).write_text(json.dumps(header))
    now = [Outer(parts=[Inner(width=1)], best=Inner(width=2))]
    assert storage.load(tmp_path) == now
    storage.save(now, tmp_path)
    assert storage.load(tmp_path) == now


def test_every_stored_kind_is_found_in_the_source():
    for module in set(storage._homes().values()):
        import_module(module)
    ours = {k: c.__module__ for k, c in storage._classes.items() if "smt_morph" in c.__module__}
    assert ours == storage._homes()
