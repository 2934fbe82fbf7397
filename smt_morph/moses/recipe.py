"""How a system is trained, tuned and tested with an installed Moses, as a graph of stages.

Cleaning, segmenting and the saved system are the built-in engine's, so the two compare directly.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from smt_morph.align.links import Alignment
from smt_morph.align.symmetrise import symmetrise
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model
from smt_morph.decode.translations import Translations
from smt_morph.morphs.units import split_words
from smt_morph.moses import aligners, decoding, training
from smt_morph.moses.decoding import Search
from smt_morph.moses.limits import check_settings
from smt_morph.moses.optimizers import optimize
from smt_morph.moses.programs import Files, Installation, Programs
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan
from smt_morph.system.language_models import LanguageModels, estimate, plan_language_models
from smt_morph.system.plan import SystemPlan, by_language, plan_output
from smt_morph.system.recipe import assemble_model
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import transpose
from smt_morph.system.text_lines import Given
from smt_morph.system.text_plan import TextPlan, plan_text
from smt_morph.system.translator import make_translator
from smt_morph.tune.candidates import Candidates
from smt_morph.tune.rounds import Weights, next_weights, plan_rounds, starting_weights
from smt_morph.tune.settings import TuningSettings

Value = TypeVar("Value")


def plan_moses(
    data: DataPlan,
    settings: SystemSettings,
    seed: int,
    root: Path | None,
    log_for: Callable[[str], object],
) -> SystemPlan:
    """`log_for` gives the path of a step's log. Missing programs are reported now, all at once."""
    check_settings(settings)
    settings = settings.model_copy(update={"tuning": settings.tuning.resolved(data.default_metric)})
    text, moses = plan_text(data, settings), settings.moses
    planner = _Planner(text, settings, Installation(root, moses.folders), log_for)
    links = planner.alignment()
    table = planner.step(
        "phrases",
        training.train_tables,
        training.PHRASE_PROGRAMS,
        text.bitext,
        links,
        settings.phrases.max_length,
        moses.smoothing == "kneser-ney",
    )
    language_models, binary = planner.language_models()
    morphs = settings.segments_source, settings.segments_target
    model = stage(f"Moses: model {text.name}", assemble_model, table, language_models.all, *morphs)
    weights = planner.weights(model, binary, settings.tuning, seed)
    segmenters = text.source.segmenter, text.target.segmenter
    sides = data.source.preparation, data.target.preparation, *segmenters
    translator = stage(
        f"Moses: system {text.name}", make_translator, *sides, model, weights, settings.search
    )

    def translate(words: Given[Corpus]) -> Stage[Translations]:
        if text.source.segmenter:
            words = stage(f"segmenting test {text.name}", split_words, words, text.source.segmenter)
        files = [planner.filtered("test", model, words), binary]
        arguments = model, weights, words, planner.search(moses.pop_limit), files
        return planner.step("translating", decoding.translate, planner.decoder, *arguments)

    parts = text, by_language(data, segmenters), language_models.first, links, table, model
    return SystemPlan(plan_output(data, translate), translate, translator, *parts)


class _Planner:
    def __init__(
        self,
        text: TextPlan,
        settings: SystemSettings,
        installation: Installation,
        log_for: Callable[[str], object],
    ) -> None:
        moses = settings.moses
        self.text, self.settings, self.moses, self.log_for = text, settings, moses, log_for
        trained = [entry for entry in settings.language_models if not entry.arpa]
        use_lmplz = moses.language_model != "builtin" and not all(e.is_varigram for e in trained)
        order = max((entry.order for entry in trained), default=1)
        self.order = training.highest_order(installation.find("build_binary"), order)
        self.rescore = self.order < order
        # Rescoring needs n-best lists with their phrases marked, and Moses2 writes none.
        if self.rescore and moses.decoder == "moses2":
            raise InputError(
                f"this Moses reads n-grams up to order {self.order}; for order {order} "
                "use the decoder 'moses', or compile Moses with --max-kenlm-order"
            )
        self.aligner = _choose(moses.aligner, aligners.PROGRAMS, installation)
        decoder = "moses" if self.rescore else moses.decoder
        self.decoder = _choose(decoder, decoding.PROGRAMS, installation)
        needed = [*self.aligner, *training.PHRASE_PROGRAMS, "build_binary", *self.decoder]
        needed += ["lmplz"] if use_lmplz else []
        needed += (
            [moses.optimizer] if settings.tuning.rounds and settings.tuning.metric == "bleu" else []
        )
        self.programs = installation.require(needed)

    def step(
        self, name: str, function: Callable[..., Value], programs: Iterable[str], *arguments: Any
    ) -> Stage[Value]:
        """A stage that runs programs. Its function takes them and its log after `arguments`."""
        own: Programs = {program: self.programs[program] for program in programs}
        log = self.log_for(name.replace(" ", "-"))
        return stage(f"Moses: {name}, {self.text.name}", function, *arguments, own, log)

    def alignment(self) -> Stage[Alignment]:
        """The stages of one direction have the same inputs as the other's, and so are shared."""
        units = self.text.source, self.text.target
        rows, threads = self.text.clean_rows, self.moses.aligner_threads
        sides = [stage(f"clean {u.language}", aligners.select, u.train, rows) for u in units]
        classes = [
            self.step(f"classes {u.language}", aligners.word_classes, ["mkcls"], side)
            for u, side in zip(units, sides)
            if "mkcls" in self.aligner
        ]
        function = aligners.giza if classes else aligners.fast_align
        forward, backward = (
            self.step(
                f"aligning {name}", function, self.aligner, *sides[way], *classes[way], threads
            )
            for name, way in (("forward", slice(None)), ("backward", slice(None, None, -1)))
        )
        backward = stage(f"Moses: turning links, {self.text.name}", transpose, backward)
        method = self.settings.alignment.symmetrisation
        return stage(f"Moses: alignment {self.text.name}", symmetrise, forward, backward, method)

    def language_models(self) -> tuple[LanguageModels, Stage[Files]]:
        """The system's models, and the binary files of those that Moses searches with."""
        side, settings = self.text.target, self.settings
        searched = full = plan_language_models(side, settings, self._estimate)
        if self.rescore:
            lower = [
                entry
                if entry.arpa
                else entry.model_copy(update={"order": min(entry.order, self.order)})
                for entry in settings.language_models
            ]
            searched = plan_language_models(
                side, settings.model_copy(update={"lm": lower}), self._estimate
            )
        name = "binary language model"
        return full, self.step(name, training.build_binaries, ["build_binary"], searched.all)

    def _estimate(
        self, label: str, text: Given[Corpus], settings: NgramSettings
    ) -> Stage[NgramModel]:
        if self.moses.language_model == "builtin" or settings.is_varigram:
            return estimate(label, text, settings)
        name = f"{label} of order {settings.order}"
        return self.step(name, training.lmplz, ["lmplz"], text, settings.order)

    def search(self, pop_limit: int) -> Search:
        return Search(self.settings.search, pop_limit, self.moses.nbest, self.rescore)

    def filtered(self, part: str, model: Stage[Model], text: Given[Corpus]) -> Stage[Files]:
        return self.step(f"filtering {part}", decoding.filter_tables, self.decoder, model, text)

    def weights(
        self, model: Stage[Model], binary: Stage[Files], tuning: TuningSettings, seed: int
    ) -> Weights:
        name, moses = self.text.name, self.moses
        start = stage(f"Moses: untuned weights {name}", starting_weights, model, None)
        if not tuning.rounds:
            return start
        files = [self.filtered("dev", model, self.text.source.dev), binary]
        rest = self.text.dev, tuning.objective, self.search(moses.tuning_pop_limit), files

        def decode(label: str, weights: Weights, number: int) -> Stage[Candidates]:
            step = f"tuning {number + 1} decoding"
            return self.step(step, decoding.list_candidates, self.decoder, model, weights, *rest)

        def optimise(lists: list[Stage[Candidates]], tried: list[Weights], number: int) -> Weights:
            step, draw = f"tuning {number} optimising", (seed, number)
            if tuning.metric == "bleu":
                return self.step(
                    step, optimize, [moses.optimizer], lists, tried, moses.restarts, draw
                )
            return stage(f"{step}, {name}", next_weights, lists, tried, start, tuning.method, draw)

        return plan_rounds(f"{name} in Moses", [start], moses.rounds, decode, optimise)


def _choose(
    name: str | None, choices: Mapping[str, Sequence[str]], installation: Installation
) -> Sequence[str]:
    """The programs of the choice that is named, or else of the first that is installed."""
    if name:
        return choices[name]
    return next(filter(installation.has, choices.values()), next(iter(choices.values())))
