"""Which corpus and directions an experiment file and a command ask for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from smt_morph.corpus.europarl.sources import find_europarl
from smt_morph.experiment.corpora import CorpusFolder, CorpusSource, Pair, PairFolders
from smt_morph.experiment.definition import ExperimentFile, System
from smt_morph.experiment.plan import Definition, Request
from smt_morph.support.errors import InputError, suggestion
from smt_morph.system.user_files import within


def open_corpus(file: ExperimentFile, origin: Definition, request: Request) -> CorpusSource:
    given = request.corpus or (file.corpus and within(origin.home, file.corpus))
    if not given:
        raise InputError(f"{origin.name}: names no corpus; give one with --corpus")
    if not (place := Path(given)).exists():
        raise InputError(f"{place}: no such file or folder")
    languages = request.languages or file.languages
    folder = CorpusFolder(place, request.encoding, languages)
    corpus: CorpusSource = folder if folder.pairs else PairFolders(folder)
    if corpus.pairs:
        if request.split:
            raise InputError(f"--split: {place} is already split; it is for Europarl as published")
        return corpus
    if source := find_europarl(place):
        from smt_morph.experiment.europarl import EuroparlCorpus

        own = within(origin.home, file.split) if Path(file.split or "").suffix else file.split
        needed = {
            code for way in [*file.directions, *request.directions] for code in way.split("-")
        }
        return EuroparlCorpus(
            place, source, request.split or own, languages, needed, request.encoding
        )
    raise InputError(
        f"{place}: not a corpus; expected a folder with train.LANG for two languages or more, a "
        "folder of such folders named like es-shp, a TSV, CSV or TMX file, or Europarl as published"
    )


def check_languages(
    corpus: CorpusSource,
    file: ExperimentFile,
    systems: Iterable[System],
    request: Request,
    label: str,
) -> None:
    known = {language for pair in corpus.pairs for language in pair}
    named: dict[str, Iterable[str]] = {f"{label}: gold": file.gold, "--gold": request.gold}
    languages = request.languages or file.languages
    if len(set(languages)) == 1:
        raise InputError(f"only the language {languages[0]} is named; a translation needs two")
    named["--languages" if request.languages else f"{label}: languages"] = languages
    for system in systems:
        for key, own in system.settings.languages().items():
            named[f"{label}: systems.{system.family}.{key}"] = own
    for origin, given in named.items():
        for language in sorted(set(given) - known):
            hint = suggestion(language, known)
            raise InputError(f"{origin}: the corpus has no language '{language}'; {hint}")


def choose_directions(
    corpus: CorpusSource, file: ExperimentFile, request: Request, label: str
) -> tuple[list[Pair], list[Pair]]:
    """This command's directions, and the experiment's others."""
    possible = {"-".join(way): way for a, b in corpus.pairs for way in ((a, b), (b, a))}

    def among(names: Sequence[str], languages: Sequence[str]) -> list[Pair]:
        if names:
            return sorted({possible[name] for name in names if name in possible})
        return sorted(way for way in possible.values() if not languages or {*way} <= {*languages})

    asked = request if request.directions or request.languages else file
    for name in sorted(set(asked.directions) - set(possible)):
        origin = "--directions" if asked is request else f"{label}: directions"
        raise InputError(f"{origin}: the corpus has no '{name}'; {suggestion(name, possible)}")
    if not (now := among(asked.directions, asked.languages)):
        raise InputError(f"{corpus.path}: has no pair of {', '.join(asked.languages)}")
    return now, [way for way in among(file.directions, file.languages) if way not in now]
