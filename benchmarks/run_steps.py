"""The CPU time of a run on one thread, by step. Wall times in `results.json` include waiting.

python -m benchmarks.run_steps word-vs-morph CORPUS OUT [DIRECTIONS]
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from unittest.mock import patch

from smt_morph import Request, Resources, run_experiment, write_report
from smt_morph.workflow.store import Cost, Entry, Store


def main(experiment: str, corpus: str, out: str, directions: str = "") -> None:
    seconds, build = Counter[str](), Store.build

    def timed(store: Store, cost: Cost, compute: Callable[[], object]) -> Entry:
        started = time.thread_time()
        entry = build(store, cost, compute)
        seconds[cost.step] += time.thread_time() - started
        return entry

    with patch.object(Store, "build", timed):
        run_experiment(experiment, Request(out, corpus, directions=directions), Resources(jobs=1))
    seconds["starting, planning and publishing"] = time.thread_time()
    before = time.process_time()
    write_report(out)
    seconds["the report"] = time.process_time() - before
    for step, spent in [("all", time.process_time()), *seconds.most_common(20)]:
        print(f"{spent:8.1f}  {step}")


if __name__ == "__main__":
    main(*sys.argv[1:])
