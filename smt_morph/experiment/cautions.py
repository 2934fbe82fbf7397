"""What a reader must know of a run before its scores: what it lacks, and what is not alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from smt_morph.experiment.plan import Plan, ResultFile, Slot
from smt_morph.experiment.records import failure_cautions

MOST_NAMED = 4


def cautions(
    plan: Plan,
    shown: Sequence[ResultFile],
    latest: Mapping[str, ResultFile],
    failed: Sequence[ResultFile],
    aside: Sequence[ResultFile],
    missing: Sequence[Slot],
    waiting: Sequence[Slot],
) -> list[str]:
    """`latest` are the results that describe each system; `waiting` the command's open slots."""
    planned, hashes = set(plan.slots), plan.heading.corpus.hashes
    out_of = f"of the experiment's {len(planned)} results"
    lacking = [slot for slot in missing if slot not in waiting]
    unlike = {
        file.slot: keys
        for file in shown
        if (keys := list(_differing(file.settings, latest[file.slot.system].settings)))
    }
    outdated = {
        file.slot: names
        for file in shown
        if (names := [name for name, h in file.corpus.hashes.items() if hashes.get(name, h) != h])
    }
    sentences: dict[str, Iterable[Slot]] = {
        f"This run is unfinished: {len(waiting)} {out_of} are still to come": waiting,
        f"This run was narrowed, and lacks {len(lacking)} {out_of}": lacking,
        "Earlier results are shown where a rerun failed": (f.slot for f in failed if f in shown),
        "Results on an earlier test text are left out, though their files stay": (
            file.slot for file in aside
        ),
        f"Results with other settings ({_listed(sum(unlike.values(), []))}) than the rest of "
        "their system are shown": unlike,
        f"Results from an earlier {_listed(sum(outdated.values(), []))} are shown": outdated,
        "Results that the experiment no longer has are shown, until a run with --prune": (
            file.slot for file in shown if file.slot not in planned
        ),
    }
    said = [f"{text}: {which}." for text, slots in sentences.items() if (which := _listed(slots))]
    systems = [file.slot.system for file in failed], [slot.system for slot in planned]
    return [*failure_cautions(*systems, plan.heading.UNIT), *said]


def _listed(items: Iterable[object]) -> str:
    names = list(dict.fromkeys(map(str, items)))
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _differing(ours: dict[str, Any], theirs: dict[str, Any]) -> Iterator[str]:
    """Dotted keys. Releases have different ones, so only those that both have count."""
    for key in (key for key in ours if key in theirs):
        if isinstance(ours[key], dict) and isinstance(theirs[key], dict):
            yield from (f"{key}.{inner}" for inner in _differing(ours[key], theirs[key]))
        elif ours[key] != theirs[key]:
            yield key
