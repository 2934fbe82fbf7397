"""What `train` says of the data before it starts the long work."""

import numpy as np

from smt_morph.check.findings import DataCheck
from smt_morph.support.graph import Stage, stage
from smt_morph.support.progress import log
from smt_morph.system.data import DataPlan
from smt_morph.system.origins import EXTRA, TRAIN, Origins
from smt_morph.text.languages import UNNAMED_LANGUAGE
from smt_morph.text.preparation import Preparation

ROLES = "the source", "the target"


def plan_summary(data: DataPlan) -> Stage[None]:
    target = data.target
    saying = (
        data.check,
        [data.source.preparation, target.preparation],
        target.origins,
        target.shares,
    )
    return stage("summing up the data", _say, *saying)


def _say(
    check: DataCheck, sides: list[Preparation], origins: Origins | None, shares: np.ndarray
) -> None:
    for line in check.lines():
        (log.warning if line.lstrip().startswith("warning") else log.info)("%s", line)
    names = [
        role if s.language == UNNAMED_LANGUAGE else s.language for s, role in zip(sides, ROLES)
    ]
    for side, language in zip(sides, names):
        if side.letters:
            log.info("%s: %s taken for letters", language, " ".join(side.letters))
    if not origins or len(origins.names) == 1:
        return
    log.info("origins, and their shares of the model of %s:", names[1])
    sizes = np.diff(origins.offsets).tolist()
    for name, kind, size, share in zip(origins.names, origins.kinds, sizes, shares):
        about = "" if kind in (TRAIN, EXTRA) else f", {kind}"
        log.info("  %s: %s lines%s; %s", name, f"{size:,}", about, f"{share:.0%}")
