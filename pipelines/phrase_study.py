"""Study a morph system's phrases: how it translates parts of words, and where that pays.

python pipelines/phrase_study.py RUN DIRECTION SYSTEM BASELINE
"""

import sys
from collections import Counter
from pathlib import Path

from smt_morph import Translator, print_study, search_phrases, study_phrases


def main(run: str, direction: str, system: str, baseline: str) -> None:
    print("Phrase pairs that end inside a word, by their uses on the test set")
    uses = Counter(
        f"{' '.join(phrase.source)} → {' '.join(phrase.target)}"
        for sentence in study_phrases(run, direction, system, baseline, only="inner")
        for phrase in sentence.outputs[system].phrases
        if phrase.source[-1].endswith("+")
    )
    for pair, times in uses.most_common(10):
        print(f"{times:6}  {pair}")

    print("\nWhat becomes a lone suffix, by its count in the training text")
    translator = Translator.load(Path(run, "systems", system, direction))
    for found in search_phrases(translator, "*/SUF", target=True, exact=True, limit=10).pairs:
        print(f"{found.extractions:6}  {' '.join(found.source)} → {' '.join(found.target)}")

    print("\nThe largest wins")
    for sentence in study_phrases(run, direction, system, baseline, only="wins", limit=3):
        print_study(sentence)


if __name__ == "__main__":
    main(*sys.argv[1:])
