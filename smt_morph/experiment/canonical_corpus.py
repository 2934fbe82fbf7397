"""A folder of the SIGMORPHON 2022 shared task's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from smt_morph.canonical.rows import Dataset, read_dataset, read_examples
from smt_morph.canonical.settings import Task
from smt_morph.canonical.word_lists import frequent_words, text_files
from smt_morph.corpus.inputs import InputFile, file_checksum
from smt_morph.corpus.text import Vocabulary
from smt_morph.experiment.records import CorpusRecord
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, stage
from smt_morph.support.progress import log


class TaskSplit(NamedTuple):
    train: Dataset
    dev: Dataset
    test: Dataset | None


@dataclass(frozen=True)
class SharedTask:
    sets: list[TaskSplit]
    unlabelled: dict[str, Stage[Vocabulary]]
    record: CorpusRecord

    @property
    def train(self) -> list[Dataset]:
        return [split.train for split in self.sets]


def read_shared_task(folder: Path, encoding: str) -> SharedTask:
    """Each `LANG.TASK.train.tsv` with its `dev` and `test.gold` files, here or under `data`, and
    any raw text in a file or folder `LANG.text`. Files may be compressed."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")

    def find(pattern: str) -> list[Path]:
        endings = ("", ".gz", ".bz2", ".xz")
        return sorted(
            p for top in ("", "data/") for e in endings for p in folder.glob(top + pattern + e)
        )

    sets: dict[str, TaskSplit] = {}
    used: list[Path] = []
    for path in (*find("*.word.train.tsv"), *find("*.sentence.train.tsv")):
        language, kind = path.name.split(".")[:2]
        name, task = f"{language}.{kind}", cast(Task, kind)
        devs, tests = find(f"{name}.dev.tsv"), find(f"{name}.test.gold.tsv")
        if name in sets:
            raise InputError(f"{path}: is the second training file for {name}; keep one")
        if not devs:
            raise InputError(f"{path}: has no {name}.dev.tsv beside it")
        if not tests:
            log.info("%s has no %s.test.gold.tsv, so %s is not scored", folder, name, name)
        train, dev = (read_examples(file, encoding, task) for file in (path, devs[0]))
        sets[name] = TaskSplit(
            train, dev, read_dataset(tests[0], encoding, task) if tests else None
        )
        used += [path, devs[0], *tests[:1]]
    if not any(split.test for split in sets.values()):
        raise InputError(
            f"{folder}: holds no set of files like ces.word.train.tsv, ces.word.dev.tsv and "
            "ces.word.test.gold.tsv"
        )
    hashes = {path.name: file_checksum(path) for path in used}
    unlabelled = {}
    for language in dict.fromkeys(split.train.language for split in sets.values()):
        paths = [file for path in find(f"{language}.text") for file in text_files(path)]
        if files := [InputFile.of(path, encoding) for path in paths]:
            unlabelled[language] = stage(f"raw words {language}", _words_in, files, language)
            hashes |= {str(path.relative_to(folder)): f.checksum for path, f in zip(paths, files)}
    return SharedTask(
        list(sets.values()), unlabelled, CorpusRecord(path=str(folder.resolve()), hashes=hashes)
    )


def _words_in(files: Sequence[InputFile], language: str) -> Vocabulary:
    return frequent_words((line for file in files for line in file.lines()), language)
