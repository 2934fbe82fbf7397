"""How a system is trained, tuned and tested with an installed Moses, as a graph of stages.

Cleaning, segmenting and the saved system are the built-in engine's, so the two compare directly.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.align.symmetrise import symmetrise
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model, plain_model
from smt_morph.decode.translations import Translations
from smt_morph.morphs.units import split_words
from smt_morph.moses import aligners, decoding, training
from smt_morph.moses.decoding import Search
from smt_morph.moses.limits import check_settings
from smt_morph.moses.optimizers import optimize
from smt_morph.moses.programs import Files, Installation, Programs
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan, Side
from smt_morph.system.plan import SystemPlan, by_language, plan_output
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import transpose
from smt_morph.system.text_lines import Given
from smt_morph.system.text_plan import TextPlan, plan_text
from smt_morph.system.translator import Translator
from smt_morph.tune.candidates import Candidates
from smt_morph.tune.rounds import best_weights, starting_weights

Value = TypeVar("Value")


MosesPlan = SystemPlan


def plan_system(
    source: Side, target: Side, settings: Any, seed: int, moses: Any, *rest: Any
) -> Any:
    settings = settings.model_copy(update={"moses": moses})
    return plan_moses(DataPlan.of(source, target, settings), settings, seed, *rest)


def plan_moses(
    data: DataPlan,
    settings: SystemSettings,
    seed: int,
    root: Path | None,
    log_for: Callable[[str], object],
) -> SystemPlan:
    """`log_for` gives the path of a step's log. Missing programs are reported now, all at once."""
    check_settings(settings)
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
    language_model, binary = planner.language_models()
    morphs = settings.segments_source, settings.segments_target
    model = stage(f"Moses: model {text.name}", plain_model, table, language_model, *morphs)
    weights = planner.weights(model, binary, seed)
    segmenters = text.source.segmenter, text.target.segmenter
    sides = data.source.preparation, data.target.preparation, *segmenters
    translator = stage(
        f"Moses: system {text.name}", Translator, *sides, model, weights, settings.search
    )

    def translate(words: Given[Corpus]) -> Stage[Translations]:
        if text.source.segmenter:
            words = stage(f"segmenting test {text.name}", split_words, words, text.source.segmenter)
        files = [planner.filtered("test", model, words), binary]
        arguments = model, weights, words, planner.search(moses.pop_limit), files
        return planner.step("translating", decoding.translate, planner.decoder, *arguments)

    parts = text, by_language(data, segmenters), language_model, links, table, model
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
        self.use_lmplz = moses.language_model != "builtin" and not settings.lm.is_varigram
        self.order = training.highest_order(installation.find("build_binary"), settings.lm.order)
        self.rescore = self.order < settings.lm.order
        # Rescoring needs n-best lists with their phrases marked, and Moses2 writes none.
        if self.rescore and moses.decoder == "moses2":
            raise InputError(
                f"this Moses reads n-grams up to order {self.order}; for order {settings.lm.order} "
                "use the decoder 'moses', or compile Moses with --max-kenlm-order"
            )
        self.aligner = _choose(moses.aligner, aligners.PROGRAMS, installation)
        decoder = "moses" if self.rescore else moses.decoder
        self.decoder = _choose(decoder, decoding.PROGRAMS, installation)
        needed = [*self.aligner, *training.PHRASE_PROGRAMS, "build_binary", *self.decoder]
        needed += ["lmplz"] if self.use_lmplz else []
        needed += [moses.optimizer] if settings.tuning.rounds else []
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

    def language_models(self) -> tuple[Stage[NgramModel], Stage[Files]]:
        """The system's model, and the binary file of the one that Moses searches with."""
        searched = full = self._language_model(self.settings.lm)
        if self.rescore:
            searched = self._language_model(
                self.settings.lm.model_copy(update={"order": self.order})
            )
        binary = self.step(
            "binary language model", training.build_binary, ["build_binary"], searched
        )
        return full, binary

    def _language_model(self, settings: NgramSettings) -> Stage[NgramModel]:
        name, text = f"language model of order {settings.order}", self.text.target
        if self.use_lmplz:
            return self.step(name, training.lmplz, ["lmplz"], text.train, settings.order)
        return stage(f"{name}, {text.language}", train_ngrams, text.train, settings)

    def search(self, pop_limit: int) -> Search:
        return Search(self.settings.search, pop_limit, self.moses.nbest, self.rescore)

    def filtered(self, part: str, model: Stage[Model], text: Given[Corpus]) -> Stage[Files]:
        return self.step(f"filtering {part}", decoding.filter_tables, self.decoder, model, text)

    def weights(self, model: Stage[Model], binary: Stage[Files], seed: int) -> Stage[np.ndarray]:
        tried = [stage(f"Moses: untuned weights {self.text.name}", starting_weights, model, None)]
        if not self.settings.tuning.rounds:
            return tried[0]
        files = [self.filtered("dev", model, self.text.source.dev), binary]
        rest = self.text.dev, self.search(self.moses.tuning_pop_limit), files
        lists: list[Stage[Candidates]] = []
        for number in range(1, self.moses.rounds + 2):
            name, arguments = f"tuning {number} decoding", (model, tried[-1], *rest)
            lists.append(self.step(name, decoding.list_candidates, self.decoder, *arguments))
            if number <= self.moses.rounds:
                name, known = (
                    f"tuning {number} optimising",
                    (lists.copy(), tried.copy(), self.moses.restarts),
                )
                tried.append(
                    self.step(name, optimize, [self.moses.optimizer], *known, (seed, number))
                )
        return stage(f"Moses: best weights {self.text.name}", best_weights, lists, tried)


def _choose(
    name: str | None, choices: Mapping[str, Sequence[str]], installation: Installation
) -> Sequence[str]:
    """The programs of the choice that is named, or else of the first that is installed."""
    if name:
        return choices[name]
    return next(filter(installation.has, choices.values()), next(iter(choices.values())))
