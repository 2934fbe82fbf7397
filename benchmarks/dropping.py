"""What dropping hopeless pairs does to translations of the development set.

    python -m benchmarks.dropping FOLDER SOURCE TARGET [--units U] [--lines N] [--third FILE]

Each half of the set is translated by a system tuned on the other. With `--third`, a fifth of the
training pairs are first damaged as in `benchmarks.screening`.
"""

import argparse
from pathlib import Path

import sacrebleu

from benchmarks.screening import damage
from smt_morph import read_lines, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("languages", nargs=2)
    parser.add_argument("--units", default="word")
    parser.add_argument("--lines", type=int)
    parser.add_argument("--third")
    options = parser.parse_args()
    (source, target), dev = (
        [list(read_lines(options.folder / f"{part}.{code}.gz")) for code in options.languages]
        for part in ("train", "dev")
    )
    source, target = source[: options.lines], target[: options.lines]
    if options.third:
        target, _ = damage(source, target, list(read_lines(options.third)), "mixed", 1)
    halves = slice(len(dev[0]) // 2), slice(len(dev[0]) // 2, None)
    for drop in (False, True):
        settings = {"units": options.units, "cleaning": {"drop_hopeless": drop}}
        output = []
        for scored, tuned in (halves, halves[::-1]):
            tuning = dev[0][tuned], dev[1][tuned]
            languages = tuple(options.languages)
            translator = train(source, target, tuning, settings, languages=languages, jobs=1)
            output += translator.translate(dev[0][scored], jobs=1)
        chrf = sacrebleu.corpus_chrf(output, [dev[1]], word_order=2).score
        bleu = sacrebleu.corpus_bleu(output, [dev[1]], force=True).score
        letters = len("".join("".join(output).split())) / len("".join("".join(dev[1]).split()))
        print(f"drop_hopeless={drop}: chrF++ {chrf:.2f}, BLEU {bleu:.2f}, letters {letters:.2f}")


if __name__ == "__main__":
    main()
