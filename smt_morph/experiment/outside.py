"""Systems that are known only by their files of translations."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from smt_morph.corpus.inputs import InputFile
from smt_morph.experiment.corpora import Pair
from smt_morph.experiment.exams import plan_prepared
from smt_morph.experiment.results import MAIN_TEST
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings
from smt_morph.system.data import DataPlan
from smt_morph.system.plan import Output, SystemPlan
from smt_morph.system.text_lines import Text
from smt_morph.system.user_files import within


class OutsideSettings(Settings):
    translations: str | dict[str, str]
    """A path, or one for each direction. It may hold `{source}`, `{target}` and `{test}`."""
    encoding: str = "utf-8"

    @property
    def _paths(self) -> dict[str, str]:
        given = self.translations
        return given if isinstance(given, dict) else {"": given}

    @property
    def pattern(self) -> str:
        return ", ".join(self._paths.values())

    def within(self, folder: Path) -> "OutsideSettings":
        paths = {way: within(folder, path) for way, path in self._paths.items()}
        return self.model_copy(update={"translations": paths})

    def described(self) -> dict[str, Any]:
        names = ", ".join(Path(path).name for path in self._paths.values())
        return {"engine": "outside", "translations": names}

    def languages(self) -> dict[str, set[str]]:
        return {"translations": {name for way in self._paths if way for name in way.split("-")}}

    def files(self, tests: Mapping[Pair, Sequence[str]]) -> dict[Pair, dict[str, InputFile]]:
        """By direction and test set. A pattern stands for those of its files that are there."""
        found: dict[Pair, dict[str, InputFile]] = {}
        users: dict[str, Pair] = {}
        for way, names in tests.items():
            pattern = self._paths.get("-".join(way)) or self._paths.get("", "")
            main = [MAIN_TEST] if MAIN_TEST in names else sorted(names)[:1]
            for test in names if "{test}" in pattern else main * bool(pattern):
                path = pattern.replace("{test}", test)
                path = path.replace("{source}", way[0]).replace("{target}", way[1])
                if path != pattern and not Path(path).exists():
                    continue
                found.setdefault(way, {})[test] = InputFile.of(path, self.encoding)
                if users.setdefault(path, way) != way:
                    ways = " and ".join(map("-".join, (users[path], way)))
                    raise InputError(
                        f"{path}: cannot be for both {ways}; put {{source}} and {{target}} in "
                        "the path, or run one direction"
                    )
        return found


def plan_outside(data: DataPlan, files: Mapping[str, InputFile]) -> SystemPlan:
    def output(name: str, source: Text) -> Output:
        lines = files[name]
        return Output(lines if data.raw else plan_prepared(name, data.target, lines, False), None)

    return SystemPlan(output)
