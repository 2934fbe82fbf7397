"""A translation run of format 1, as the result files of today's."""

from contextlib import suppress
from math import isclose
from pathlib import Path

from smt_morph.corpus.lines import read_lines
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import score_lines
from smt_morph.evaluate.significance import spread
from smt_morph.experiment.folder import read_status
from smt_morph.experiment.gathering import SlotFigures
from smt_morph.experiment.ledger import Ledger
from smt_morph.experiment.plan import ResultFile, Slot
from smt_morph.experiment.results import MAIN_TEST, Run
from smt_morph.experiment.rows import Result
from smt_morph.support.errors import InputError
from smt_morph.support.storage import save


def adopt_results(run: Run) -> list[ResultFile]:
    results, ledger, status = run.results, Ledger(run.folder), read_status(run.folder)
    files = []
    for row, text in ((row, results.text(row.source, row.target)) for row in results.results):
        assert text
        slot, where = (
            Slot(row.system, (row.source, row.target)),
            (row.system, row.source, row.target),
        )
        own = {(row.system, language) for language in slot.parts}
        paths = [run.system_path(*where), run.trace_path(*where), run.statistics_path(*where)]
        with suppress(InputError):  # a translation has been deleted
            paths += _rescore(run, row)
        figures = SlotFigures(
            rows={MAIN_TEST: row},
            texts={MAIN_TEST: text},
            unit_counts=[c for c in results.unit_counts if (c.system, c.language) in own],
            boundary_scores=[b for b in results.boundary_scores if (b.system, b.language) in own],
        )
        hashes = {n: h for n, h in results.corpus.hashes.items() if n.split(".")[1] in slot.parts}
        file = ResultFile.of(results, slot, hashes, figures, list(map(ledger.name, paths)))
        file.tests = {MAIN_TEST: ledger.checksums(run.folder / name for name in text.files)}
        used = set(status.uses.get(str(slot), ())) if status else set()
        file.stages = [stage for stage in results.stages if stage.key in used]
        files.append(file)
    return files


def _rescore(run: Run, row: Result) -> list[Path]:
    """Add the metrics that format 1 lacked. Gives the translations that no one has edited."""
    where = row.system, row.source, row.target
    paths = [run.translation_path(*where, s.seed if n else None) for n, s in enumerate(row.seeds)]
    references = run.references(row.source, row.target)
    scored = [score_lines(list(read_lines(path)), references, Scoring()) for path in paths]
    same = [isclose(new.scores["chrf"], old.chrf) for new, old in zip(scored, row.seeds)]
    if all(same):
        save([scores.statistics for scores in scored], run.statistics_path(*where))
        for seed, scores in zip(row.seeds, scored):
            seed.scores = scores.scores
        for key in scored[0].scores:
            row.scores[key], row.spreads[key] = spread([seed.scores[key] for seed in row.seeds])
        row.length_ratio = spread([scores.length_ratios["letters"] for scores in scored])[0]
        if text := run.results.text(row.source, row.target):
            text.signatures = scored[0].signatures
    return [path for path, unchanged in zip(paths, same) if unchanged]
