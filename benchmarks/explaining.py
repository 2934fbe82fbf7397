"""How long explanations take, once the system is loaded.

    python -m benchmarks.explaining SYSTEM SOURCE REFERENCE

Both texts are tokenised.
"""

import sys
from statistics import median
from time import perf_counter

from smt_morph import Corpus, Translator, read_lines
from smt_morph.explain import count_causes, explain

WORDS = 25


def seconds(function, *arguments, **options):
    start = perf_counter()
    function(*arguments, **options, jobs=1)
    return perf_counter() - start


if __name__ == "__main__":
    system = Translator.load(sys.argv[1])
    source, references = (list(read_lines(path)) for path in sys.argv[2:4])
    explain(system, source[:20], references[:20], tokenized=True)  # loads the kernels
    times = [
        seconds(explain, system, [line], [reference], tokenized=True)
        for line, reference in zip(source, references)
        if len(line.split()) == WORDS
    ]
    print(f"{WORDS} words and a reference: median {median(times):.3f} s, most {max(times):.3f} s")
    print(f"{len(source)} lines: {seconds(explain, system, source, tokenized=True):.1f} s")
    texts = map(Corpus.from_lines, (source, references))
    print(f"their causes: {seconds(count_causes, system, *texts):.1f} s")
