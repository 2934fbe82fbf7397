"""Write the model-written sample corpus and its gold morph boundaries: `python generate.py`.

Each sentence is drawn once and said in Finnish, Swedish and Danish. Until a line is written, its
words carry "+" at their morph boundaries.
"""

import gzip
import random
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
SEED = 2007
SIZES = {"train": 3000, "dev": 200, "test": 300}
LANGUAGES = ("fi", "sv", "da")
FI, SV, DA = range(3)

Entry = list[list[str]]
"""A word's principal parts in each language."""
Phrase = list[str]
"""The same thing said in each language."""

LOCAL_ENDINGS = {"inessive": "ssA", "elative": "stA", "allative": "lle"}
PERSON_ENDINGS = {"I": "n", "we": "mme", "you": "tte"}
PRONOUNS = {
    "we": ["", "vi", "vi"],
    "I": ["", "jag", "jeg"],
    "they": ["he", "de", "de"],
    "you": ["", "ni", "i"],
    "he": ["hän", "han", "han"],
}
NEGATIONS = {"I": "e+n", "we": "e+mme", "you": "e+tte", "he": "ei", "they": "ei+vät"}


class Subject(NamedTuple):
    phrase: Phrase
    person: str


def read_entry(row: str) -> Entry:
    entry = []
    for forms in map(str.split, row.split("|")):
        first = forms[0]
        entry.append([first if f == "=" else first + f if f[0] == "+" else f for f in forms])
    return entry


def harmonised(stem: str, ending: str) -> str:
    """Vowel harmony: A is a after a stem with a back vowel, and otherwise ä."""
    return f"{stem}+{ending.replace('A', 'a' if set(stem) & set('aou') else 'ä')}"


def decline(parts: list[str], case: str, plural: bool) -> str:
    nominative, weak, partitive, illative, plural_stem, plural_partitive = parts
    if case in LOCAL_ENDINGS:
        return harmonised(f"{plural_stem}+i" if plural else weak, LOCAL_ENDINGS[case])
    if plural:
        return plural_partitive if case == "partitive" else f"{weak}+t"
    given = {"nominative": nominative, "partitive": partitive, "illative": illative}
    return given.get(case, f"{weak}+n")


def conjugate(parts: list[str], person: str, past: bool) -> str:
    _, weak, third, strong, weak_past, strong_past, _ = parts
    if past:
        weak, third, strong = f"{weak_past}+i", f"{strong_past}+i", f"{strong_past}+i"
    if person in PERSON_ENDINGS:
        return f"{weak}+{PERSON_ENDINGS[person]}"
    return third if person == "he" else harmonised(strong, "vAt")


def scandinavian_noun_phrase(
    language: int, noun: list[str], adjective: list[str], plural: bool, form: str
) -> str:
    """`form` is "definite", "indefinite" or "owned" (after a genitive)."""
    neuter = noun[1].endswith("t")
    strong = form == "indefinite" and not plural
    quality = adjective[int(neuter) if strong else 2] if adjective else ""
    article = ""
    if strong:
        article = ("ett" if language == SV else "et") if neuter else "en"
    elif form == "definite" and adjective:
        article = "de" if plural else "det" if neuter else "den"
    # After an article, Swedish keeps the definite ending and Danish drops it.
    ending = form == "definite" and (language == SV or not adjective)
    return f"{article} {quality} {noun[2 * plural + ending]}"


def joined(*phrases: Phrase) -> Phrase:
    return [" ".join(parts) for parts in zip(*phrases)]


class Grammar:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        lexicon = tomllib.loads((HERE / "lexicon.toml").read_text("utf-8"))
        self.lexicon = {kind: list(map(read_entry, rows)) for kind, rows in lexicon.items()}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, items: list):
        """Earlier items are commoner, as in real text."""
        return self.random.choices(items, [1 / (rank + 3) for rank in range(len(items))])[0]

    def fixed(self, kind: str) -> Phrase:
        return [" ".join(words) for words in self.pick(self.lexicon[kind])]

    def noun_phrase(self, kind: str, case: str, plural: bool, form: str = "") -> Phrase:
        noun = self.pick(self.lexicon[kind])
        first = ["", "", ""]
        if kind != "places" and self.chance(0.3):
            modifier = self.fixed("modifiers")
            # Finnish would want a hyphen between like vowels.
            if not (modifier[FI][-1] == noun[FI][0][0] and modifier[FI][-1] in "aeiouyäö"):
                first = [f"{part}+" for part in modifier]
        adjective = self.pick(self.lexicon["adjectives"]) if self.chance(0.35) else [[], [], []]
        form = form or ("definite" if self.chance(0.8) else "indefinite")
        quality = decline(adjective[FI], case, plural) if adjective[FI] else ""
        phrase = [f"{quality} {first[FI]}{decline(noun[FI], case, plural)}"]
        for language in (SV, DA):
            forms = [first[language] + part for part in noun[language]]
            phrase.append(
                scandinavian_noun_phrase(language, forms, adjective[language], plural, form)
            )
        return phrase

    def subject(self) -> Subject:
        if self.chance(0.45):
            person = self.pick(list(PRONOUNS))
            return Subject(PRONOUNS[person], person)
        plural = self.chance(0.3)
        return Subject(self.noun_phrase("agents", "nominative", plural), "they" if plural else "he")

    def object(self, case: str) -> Phrase:
        plural = case != "illative" and self.chance(0.35)
        if not self.chance(0.2):
            return self.noun_phrase("things", case, plural)
        finnish, *others = self.noun_phrase("agents", "genitive", False, "definite")
        owner = [finnish, *(f"{phrase}+s" for phrase in others)]
        return joined(owner, self.noun_phrase("things", case, plural, "owned"))

    def circumstance(self) -> Phrase:
        kind, case, plural, before, after = self.pick(
            [
                ("places", "inessive", self.chance(0.5), ["", "i", "i"], ""),
                ("meetings", "inessive", self.chance(0.3), ["", "under", "under"], ""),
                ("agents", "genitive", False, ["", "med", "med"], "kanssa"),
                ("meetings", "genitive", False, ["", "efter", "efter"], "jälkeen"),
                ("things", "partitive", self.chance(0.5), ["ilman", "utan", "uden"], ""),
                ("agents", "allative", self.chance(0.5), ["", "för", "for"], ""),
            ]
        )
        return joined(before, self.noun_phrase(kind, case, plural), [after, "", ""])

    def clause(self, order: str) -> Phrase:
        """`order` is "main", "inverted" (after an adverb) or "subordinate"."""
        subject, verb = self.subject(), self.pick(self.lexicon["verbs"])
        finite = self.pick(self.lexicon["modals"]) if self.chance(0.2) else verb
        negated = self.chance(0.15)
        past = not negated and self.chance(0.3)
        infinitive = ["" if finite is verb else parts[0] for parts in verb]
        if negated:
            phrase = [f"{subject.phrase[FI]} {NEGATIONS[subject.person]} {finite[FI][1]}"]
        else:
            phrase = [f"{subject.phrase[FI]} {conjugate(finite[FI], subject.person, past)}"]
        for language, negation in ((SV, "inte"), (DA, "ikke")):
            who, does, no = subject.phrase[language], finite[language][1 + past], negation * negated
            orders = {"main": (who, does, no), "inverted": (does, who, no)}
            phrase.append(" ".join(orders.get(order, (who, no, does))))
        case = verb[FI][-1]
        if negated and case == "total":
            case = "partitive"
        preposition = ["", " ".join(verb[SV][3:]), " ".join(verb[DA][3:])]
        phrase = joined(phrase, infinitive, preposition, self.object(case))
        return joined(phrase, self.circumstance()) if self.chance(0.45) else phrase

    def sentence(self) -> Phrase:
        if self.chance(0.2):
            subject, verb = self.subject(), self.pick(self.lexicon["beliefs"])
            believes = [conjugate(verb[FI], subject.person, False), verb[SV][1], verb[DA][1]]
            that = [", että", "att", ", at"]
            phrase = joined(subject.phrase, believes, that, self.clause("subordinate"))
        elif self.chance(0.25):
            phrase = joined(self.fixed("adverbs"), self.clause("inverted"))
        else:
            phrase = self.clause("main")
        if self.chance(0.12):
            phrase = joined(phrase, self.fixed("conjunctions"), self.clause("main"))
        return [" ".join([*said.split(), "."]) for said in phrase]


def gold_lines(sentences: list[str]) -> list[str]:
    """Morpho Challenge's format. Each morph is its own label."""
    analyses = defaultdict(set)
    for word in " ".join(sentences).split():
        if word[0].isalpha():
            analyses[word.replace("+", "")].add(" ".join(f"{m}:{m}" for m in word.split("+")))
    return [f"{word}\t{', '.join(sorted(found))}" for word, found in sorted(analyses.items())]


def sample_files() -> dict[str, list[str]]:
    """The lines of each file. No Finnish sentence occurs twice, so none of the test set is seen."""
    grammar = Grammar(SEED)
    distinct: dict[str, Phrase] = {}
    while len(distinct) < sum(SIZES.values()):
        sentence = grammar.sentence()
        distinct.setdefault(sentence[FI], sentence)
    files = {}
    for language, said in zip(LANGUAGES, map(list, zip(*distinct.values()))):
        files[f"gold.{language}.gz"] = gold_lines(said)
        for split, size in SIZES.items():
            files[f"{split}.{language}.gz"] = [line.replace("+", "") for line in said[:size]]
            said = said[size:]
    return files


if __name__ == "__main__":
    for name, lines in sample_files().items():
        text = "".join(f"{line}\n" for line in lines)
        (HERE / name).write_bytes(gzip.compress(text.encode(), mtime=0))
