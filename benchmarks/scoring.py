"""The metrics' speed beside sacreBLEU's, and how often the tests star equal systems.

python -m benchmarks.scoring speed REFERENCE OUTPUT
python -m benchmarks.scoring stars REFERENCE OUTPUT OTHER_OUTPUT [--sentences N]
"""

from collections import Counter
from pathlib import Path

import numpy as np
from sacrebleu import BLEU, CHRF, TER

from benchmarks.measure import measuring
from benchmarks.table import Row, markdown
from smt_morph.cli.options import command_group
from smt_morph.corpus.lines import read_lines
from smt_morph.evaluate.difference import LEVEL
from smt_morph.evaluate.metrics import METRICS
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import score_lines
from smt_morph.evaluate.significance import compare_systems

app = command_group("Measure the metrics and the significance tests.")


@app.command()
def speed(reference: Path, output: Path) -> None:
    """Score with each metric, from lists of lines and on one thread."""
    lines, references = list(read_lines(output)), [list(read_lines(reference))]
    score_lines(lines[:10], [references[0][:10]])  # loads the kernels
    peers = {"bleu": BLEU(force=True), "chrf": CHRF(), "chrf++": CHRF(word_order=2), "ter": TER()}
    rows = []
    for key, peer in peers.items():
        with measuring() as ours:
            score = score_lines(lines, references, Scoring("13a"), [key], jobs=1).scores[key]
        with measuring() as theirs:
            expected = peer.corpus_score(lines, references).score
        rows.append(Row(METRICS[key].name, "smt-morph", ours, {"score": score}))
        rows.append(Row(METRICS[key].name, "sacreBLEU", theirs, {"score": expected}).against(ours))
    print(*markdown(rows), sep="\n")


@app.command()
def stars(reference: Path, outputs: list[Path], sentences: int = 1000, pairs: int = 2000) -> None:
    """Deal each sentence's two translations to two systems by a coin, and test those."""
    references = [list(read_lines(reference))]
    first, second = (score_lines(list(read_lines(path)), references).statistics for path in outputs)
    both = {key: np.stack([first[key], second[key]]) for key in METRICS}
    random, found = np.random.default_rng(0), Counter()
    for seed in range(pairs):
        lines = np.sort(random.choice(len(references[0]), sentences, replace=False))
        coins = random.integers(2, size=sentences)
        systems = ([{key: both[key][side, lines] for key in both}] for side in (coins, 1 - coins))
        for key, difference in compare_systems(*systems, seed).items():
            found["starred", key] += difference.significant
            for test in ("bootstrap", "randomization", "wilcoxon"):
                found[test, key] += difference.p(test) < LEVEL
            found["wilcoxon, observed side", key] += difference.p("wilcoxon", "observed") < LEVEL
    print(f"| test | {' | '.join(metric.name for metric in METRICS.values())} |")
    print("|---" + "|--:" * len(METRICS) + "|")
    for test in dict.fromkeys(test for test, _ in found):
        print(f"| {test} | {' | '.join(f'{found[test, key] / pairs:.1%}' for key in METRICS)} |")


if __name__ == "__main__":
    app(prog_name="python -m benchmarks.scoring")
