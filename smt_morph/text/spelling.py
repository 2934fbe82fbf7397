"""Spelling rules, which bring training text into the spelling of the development text."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import field_validator

from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.progress import log
from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored
from smt_morph.text.spelling_evidence import Glosses
from smt_morph.text.spelling_rules import SpellingRule, apply_rules, learn_rules


@stored("spelling-settings")
class SpellingSettings(Settings):
    learn: bool = True
    """Whether rules are learnt from the development text."""
    rules: dict[str, list[str]] = {}
    """By language, the user's own, such as "qu>k" or "^hu>w". They are applied first, in order."""

    @field_validator("rules")
    @classmethod
    def _check_rules(cls, rules: dict[str, list[str]]) -> dict[str, list[str]]:
        for written in rules.values():
            list(map(SpellingRule.parse, written))
        return rules


@stored("respelt-texts")
class Respelt(NamedTuple):
    texts: list[Corpus]
    rules: list[list[SpellingRule]]
    """Those of each text."""


def respell(
    texts: Sequence[Corpus], pairs: Bitext, dev: Bitext, settings: SpellingSettings, language: str
) -> Respelt:
    """Each text gets rules of its own: an old book and a new one need different ones.

    `pairs` are all the training pairs. They and `dev` have the texts' language as their source.
    """
    given = [SpellingRule.parse(rule) for rule in settings.rules.get(language, [])]
    training = Glosses(Bitext(_rewritten(pairs.source, given), pairs.target))
    wanted, respelt = Glosses(dev), Respelt([], [])
    for text in texts:
        text = _rewritten(text, given)
        learnt = learn_rules(text, training, wanted) if settings.learn else []
        if learnt:
            log.info("respelling %d lines of %s: %s", len(text), language, _listed(learnt))
            # Names and loans keep their spelling, and so does what is seen to be right as it is.
            text = _rewritten(text, learnt, training.borrowed.union(dev.source.vocabulary.words))
        respelt.texts.append(text)
        respelt.rules.append(given + learnt)
    return respelt


def _rewritten(
    text: Corpus, rules: list[SpellingRule], kept: frozenset[str] = frozenset()
) -> Corpus:
    if not rules:
        return text
    words = text.vocabulary.words
    return text.respelt([word if word in kept else apply_rules(rules, word) for word in words])


def _listed(rules: list[SpellingRule]) -> str:
    return ", ".join(map(str, rules))
