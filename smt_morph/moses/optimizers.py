"""Choosing weights with Moses' `mert` or `kbmira`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.decode.model import TUNED
from smt_morph.evaluate.bleu import BLEU_ORDER, MATCHES, REFERENCE_LENGTH, TOTALS
from smt_morph.moses.programs import Programs, workshop
from smt_morph.support.threads import job_count
from smt_morph.tune.candidates import Candidates

SETTLED = 1e-5
"""The change in weights below which mert-moses.pl stops. Later rounds then come from the cache."""
_BLEU_COLUMNS = [first + order for order in range(BLEU_ORDER) for first in (MATCHES, TOTALS)]


def optimize(
    lists: Sequence[Candidates],
    tried: Sequence[np.ndarray],
    restarts: int,
    seed: tuple[int, int],
    programs: Programs,
    log: Path,
    jobs: int | None = None,
) -> np.ndarray:
    """New weights for all the lists so far, or the last ones if they have settled."""
    weights = tried[-1]
    if len(tried) > 1 and np.abs(weights - tried[-2]).max() < SETTLED:
        return tried[-2]
    pool, start = Candidates.pool(lists), weights[TUNED].tolist()
    names = " ".join(f"F_{number}" for number in range(len(start)))
    statistics = pool.statistics[:, [*_BLEU_COLUMNS, REFERENCE_LENGTH]]
    with workshop(programs, log) as shop:
        features = _data("FEATURES", pool.offsets, pool.features[:, TUNED], names)
        write_lines(shop.folder / "features", features)
        write_lines(shop.folder / "scores", _data("SCORES", pool.offsets, statistics, "BLEU"))
        # The second and third lines bound the weights from which MERT restarts.
        bounds = "0 " * len(start), "1 " * len(start)
        write_lines(shop.folder / "start", [" ".join(map(repr, start)), *bounds])
        write_lines(shop.folder / "weights.txt", [])  # kbmira writes none while BLEU is 0
        number = np.random.default_rng(seed).integers(1, 2**31)
        common = "--ffile", "features", "--scfile", "scores", "-r", number
        if "mert" in programs:
            search = "-d", len(start), "-n", restarts, "--threads", job_count(jobs)
            shop.run("mert", *common, "--ifile", "start", *search)
        else:
            shop.run("kbmira", *common, "--dense-init", "start", "-o", "weights.txt")
        fields = " ".join(read_lines(shop.folder / "weights.txt")).split()
    found = np.array([float(field) for field in fields if not field.startswith("F")])
    if not (np.isfinite(found).all() and found.any()):
        return weights
    return np.append(weights[: TUNED.start], found / np.abs(found).sum())


def _data(kind: str, offsets: np.ndarray, rows: np.ndarray, names: str) -> Iterator[str]:
    """The format in which Moses' `extractor` hands n-best lists to the optimisers."""
    template = " ".join(["%.7g"] * rows.shape[1])
    for sentence, (start, end) in enumerate(pairwise(offsets.tolist())):
        yield f"{kind}_TXT_BEGIN_0 {sentence} {end - start} {rows.shape[1]} {names}"
        yield "\n".join([template] * (end - start)) % tuple(rows[start:end].ravel().tolist())
        yield f"{kind}_TXT_END_0"
