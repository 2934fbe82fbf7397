"""The syntax of `moses.ini`: sections of lines, and features with their options and weights."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from smt_morph.corpus.lines import read_lines
from smt_morph.support.errors import InputError


class IniLine(NamedTuple):
    place: str
    """The file and line, for messages."""
    text: str

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def numbers(self, text: str | None = None) -> list[float]:
        """Those of the line, or of this part of it."""
        try:
            numbers = [float(field) for field in (self.text if text is None else text).split()]
            if all(map(isfinite, numbers)):
                return numbers
        except ValueError:
            pass
        raise self.fault(f"expected numbers in {self.text[:60]!r}")


@dataclass(frozen=True)
class IniFeature:
    line: IniLine
    kind: str
    options: dict[str, str]
    weights: list[float] | None


def read_ini(
    path: Path, encoding: str = "utf-8"
) -> tuple[dict[str, list[IniLine]], list[IniFeature]]:
    """The features, and the sections that do not declare or weigh them."""
    sections: dict[str, list[IniLine]] = {}
    current = None
    for number, text in enumerate(read_lines(path, encoding), 1):
        line = IniLine(f"{path}, line {number}", text.partition("#")[0].strip())
        if "\r" in text:
            raise line.fault("has a lone carriage return; save the file with LF or CRLF endings")
        if line.text.startswith("["):
            current = sections.setdefault(line.text[1:].partition("]")[0], [])
        elif line.text and current is None:
            raise line.fault("expected a section such as [feature]; this is not a moses.ini")
        elif line.text and current is not None:
            current.append(line)
    features = _features(sections) if "feature" in sections else list(_old_features(sections))
    return sections, features


def _features(sections: dict[str, list[IniLine]]) -> list[IniFeature]:
    weights: dict[str, tuple[IniLine, list[float]]] = {}
    for line in sections.pop("weight", []):
        name, *values = line.text.replace("=", " ", 1).split() or [""]
        weights.setdefault(name, (line, []))[1].extend(line.numbers(" ".join(values)))
    features, unnamed = [], Counter[str]()
    for line in sections.pop("feature"):
        kind, *fields = line.text.split()
        options = dict(field.partition("=")[::2] for field in fields)
        if not (name := options.pop("name", "")):
            name = f"{kind}{unnamed[kind]}"
            unnamed[kind] += 1
        features.append(IniFeature(line, kind, options, weights.pop(name, (line, None))[1]))
    # Any other weight is that of a sparse feature. It is refused like a declared one.
    return features + [
        IniFeature(line, name, {}, values) for name, (line, values) in weights.items()
    ]


def _old_features(sections: dict[str, list[IniLine]]) -> Iterator[IniFeature]:
    """Before 2013, each kind of model had a section for its files and one for its weights."""
    weights = {
        key: iter([value for line in sections.pop(f"weight-{key}", []) for value in line.numbers()])
        for key in "tldw"
    }

    def declared(section: str, keys: str) -> Iterator[tuple[IniLine, dict[str, str]]]:
        for line in sections.pop(section, []):
            if len(line.text.split()) != len(keys.split()):
                raise line.fault(f"expected the fields '{keys}'")
            yield line, dict(zip(keys.split(), line.text.split()))

    def feature(line: IniLine, kind: str, options: dict[str, str], key: str) -> IniFeature:
        count = max(0, int(line.numbers(options.get("num-features", "1"))[0]))
        return IniFeature(line, kind, options, list(islice(weights[key], count)))

    limits = sections.pop("ttable-limit", [])
    for line, options in declared(
        "ttable-file", "type input-factor output-factor num-features path"
    ):
        if limits:
            options["table-limit"] = limits[0].text.split()[0]
        kind = {"0": "PhraseDictionaryMemory"}.get(options.pop("type"), "a binary phrase table")
        yield feature(line, kind, options, "t")
        yield feature(line, "Distortion", {}, "d")
        yield feature(line, "WordPenalty", {}, "w")
        yield IniFeature(line, "UnknownWordPenalty", {}, None)
    for line, options in declared("distortion-file", "factors type num-features path"):
        options["input-factor"], _, options["output-factor"] = options.pop("factors").partition("-")
        yield feature(line, "LexicalReordering", options, "d")
    for line, options in declared("lmodel-file", "type factor order path"):
        kinds, number = (
            {"0": "SRILM", "1": "IRSTLM", "8": "KENLM", "9": "KENLM"},
            options.pop("type"),
        )
        yield feature(line, kinds.get(number, f"language model type {number}"), options, "l")


def ini_lines(
    features: Sequence[str], weights: Mapping[str, Sequence[float]], distortion_limit: int
) -> Iterator[str]:
    """A configuration that searches by cube pruning, with `features` beside the usual four."""
    sections = {
        "input-factors": ["0"],
        "mapping": ["0 T 0"],
        "distortion-limit": [str(distortion_limit)],
        "search-algorithm": ["1"],
        "feature": ["UnknownWordPenalty", "WordPenalty", "PhrasePenalty", "Distortion", *features],
        "weight": [f"{name}= {' '.join(map(repr, group))}" for name, group in weights.items()],
    }
    for name, lines in sections.items():
        yield from (f"[{name}]", *lines, "")
