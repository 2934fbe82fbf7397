"""How many words of a morph system's output are neither known nor well formed.

    python -m benchmarks.fused_words SOURCE REFERENCE SYSTEM... [--tokenized]

A word is known if the training target or its source line has it. Any other word is well formed if,
in the segmented training target, its first morph starts some word (or was copied), its last morph
ends some word, and each later morph either follows the same morph in some word or stands inside a
word at least a tenth of the time. A copy is fused if it is not the first morph of an unknown word.
"""

import argparse
from collections import Counter
from itertools import groupby, pairwise
from typing import NamedTuple

from sacrebleu import corpus_bleu, corpus_chrf

from smt_morph import Translator, read_lines
from smt_morph.morphs.labels import parse_label
from smt_morph.morphs.units import join_morphs

LEAST_INSIDE = 0.1


class WordCounts(NamedTuple):
    words: int
    unknown: int
    ill_formed: list[str]
    fused_copies: list[str]


class MorphGrammar:
    def __init__(self, labels):
        self.known = set(join_morphs(labels).vocabulary.words)
        self.first, self.inside, self.last, self.pairs = Counter(), Counter(), set(), set()
        parsed = {label: parse_label(label) for label in labels.vocabulary.words}
        for sentence in labels.sentences():
            before = None
            for morph, ends in map(parsed.get, sentence):
                (self.inside if before else self.first)[morph] += 1
                self.pairs.add((before, morph))
                before = None if ends else morph
                self.last.update([morph] * ends)

    def allows(self, morphs, starts_with_copy):
        def may_follow(before, morph):
            inside = self.inside[morph]
            often = inside and inside >= LEAST_INSIDE * (inside + self.first[morph])
            return often or (before, morph) in self.pairs

        starts = starts_with_copy or self.first[morphs[0]]
        ends = morphs[-1] in self.last or (starts_with_copy and len(morphs) == 1)
        return starts and ends and all(may_follow(*pair) for pair in pairwise(morphs))


def count_words(grammar, translations):
    words, unknown, ill_formed, fused = 0, 0, [], []
    for number, source in enumerate(join_morphs(translations.source).sentences()):
        tokens = [(t, p.copied) for p in translations.phrases(number) for t in p.target]
        places = translations.target_word[translations.target.offsets[number] :].tolist()
        for _, group in groupby(zip(places, tokens), key=lambda token: token[0]):
            morphs, copied = zip(*((parse_label(t)[0], copy) for _, (t, copy) in group))
            word, words = "".join(morph.text for morph in morphs), words + 1
            if word not in grammar.known and word not in source:
                unknown += 1
                ill_formed += [] if grammar.allows(morphs, copied[0]) else [word]
                fused += [word] if any(copied[1:]) else []
    return WordCounts(words, unknown, ill_formed, fused)


def describe(system, source, references, tokenized):
    output = system.translate_document(system.read(source, tokenized), jobs=1)[0]
    tokenizer = "none" if tokenized else "13a"
    bleu = corpus_bleu(output.lines, [references], force=True, tokenize=tokenizer).score
    chrf = corpus_chrf(output.lines, [references], word_order=2).score
    scores = f"BLEU {bleu:.2f}, chrF++ {chrf:.2f}"
    if not system.model.target_morphs:
        return scores
    grammar = MorphGrammar(system.model.table.evidence.bitext.target)
    words, unknown, ill_formed, fused = count_words(grammar, output.translations)
    return (
        f"{scores}; {words} words, {unknown} unknown, {len(ill_formed)} ill formed, "
        f"{len(fused)} with a fused copy: {' '.join(ill_formed[:12])}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs=2)
    parser.add_argument("systems", nargs="+")
    parser.add_argument("--tokenized", action="store_true")
    given = parser.parse_args()
    texts = [list(read_lines(path)) for path in given.texts]
    for folder in given.systems:
        print(f"{folder}: {describe(Translator.load(folder), *texts, given.tokenized)}", flush=True)
