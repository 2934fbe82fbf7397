"""Settings of the supervised segmenters, and the 2022 paper's six systems by name."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

Task = Literal["word", "sentence"]
Size = Literal["small", "paper"]


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError("this needs PyTorch; install it with: pip install 'smt-morph[neural]'")


class NetworkSettings(Settings):
    """How a network is trained. The defaults are the tagger's."""

    epochs: int = Field(default=16, ge=1)
    max_updates: int | None = Field(default=20_000, ge=1)
    """Ends training before `epochs` on large data. The learning rate decays over what is run."""
    batch_letters: int = Field(default=1200, ge=1)
    learning_rate: float = Field(default=5e-3, gt=0)
    weight_decay: float = Field(default=0.3, ge=0)
    dropout: float = Field(default=0.2, ge=0, le=0.9)
    letter_dropout: float = Field(default=0.03, ge=0, le=0.9)
    width: int = Field(default=128, ge=2, multiple_of=2)
    layers: int = Field(default=5, ge=1)
    beam: int = Field(default=16, ge=1, le=256)
    max_letters: int = Field(default=50, ge=1, le=500)
    """A longer token is not given to the network."""


@stored("tagger-settings")
class TaggerSettings(NetworkSettings):
    pass


@stored("seq2seq-settings")
class Seq2SeqSettings(NetworkSettings):
    architecture: Literal["gru", "transformer"]
    morfessor: bool = False
    multitask: bool = False
    multilingual: bool = False
    embedding: int = Field(default=128, ge=1)
    """Of the GRU. A Transformer's embeddings are as wide as its layers."""
    transitions: int = Field(default=2, ge=1)
    heads: int = Field(default=8, ge=1)
    feed_forward: int = Field(default=1024, ge=1)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    patience: int = Field(default=10, ge=1)
    """Epochs without a better F1 on the development set after which training stops."""
    fine_tuning_updates: int | None = Field(default=None, ge=1)
    piece_letters: int = Field(default=500, ge=1)
    """A longer sentence is cut between tokens, and its pieces are analysed one by one."""
    corpus_weights: list[float] = Field(
        default=[0.001, 0.01, 0.05, 0.1, 0.2, 0.4, 0.7, 1.0, 1.5, 2.0], min_length=1
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.architecture == "transformer" and self.width % self.heads:
            raise ValueError(f"a width of {self.width} does not divide into {self.heads} heads")
        if min(self.corpus_weights) <= 0:
            raise ValueError("corpus_weights must be positive")
        return self


CanonicalSettings = TaggerSettings | Seq2SeqSettings

DEFAULT_SYSTEM = "tagger"
_JOINT = {"architecture": "transformer", "multitask": True, "multilingual": True}
PAPER_SYSTEMS: dict[str, dict[str, Any]] = {
    "A": {**_JOINT, "morfessor": True},
    "B": _JOINT,
    "C": {"architecture": "gru", "multitask": True, "morfessor": True},
    "D": {"architecture": "gru", "multitask": True},
    "E": {"architecture": "gru", "morfessor": True},
    "F": {"architecture": "gru"},
}

_PAPER = {"epochs": 50, "max_updates": None, "weight_decay": 0.0, "beam": 5, "max_letters": 100}
_SMALL = {"epochs": 20, "weight_decay": 0.1, "beam": 5, "piece_letters": 16, "letter_dropout": 0.0}
_PRESETS: dict[tuple[str, Size], dict[str, Any]] = {
    ("gru", "paper"): _PAPER
    | {"width": 1024, "layers": 1, "dropout": 0.5, "letter_dropout": 0.3}
    | {"label_smoothing": 0.2, "learning_rate": 5e-4, "batch_letters": 1000},
    ("transformer", "paper"): _PAPER
    | {"width": 512, "layers": 6, "dropout": 0.1, "letter_dropout": 0.1}
    | {"learning_rate": 3e-4, "batch_letters": 4000},
    ("gru", "small"): _SMALL
    | {"width": 128, "embedding": 64, "layers": 1, "dropout": 0.1}
    | {"learning_rate": 6e-3, "max_updates": 2500},
    ("transformer", "small"): _SMALL
    | {"width": 128, "layers": 2, "heads": 4, "feed_forward": 256, "dropout": 0.0}
    | {"learning_rate": 3e-3, "max_updates": 6000, "fine_tuning_updates": 600},
}


def system_settings(
    name: str = DEFAULT_SYSTEM,
    size: Size = "small",
    changes: Mapping[str, Any] | None = None,
    origin: object = "settings",
) -> CanonicalSettings:
    """The tagger's settings, or those of system A to F at a `size`, with `changes` made."""
    if name == DEFAULT_SYSTEM:
        return TaggerSettings.parse(changes or {}, origin)
    if name.upper() not in PAPER_SYSTEMS:
        hint = suggestion(name, [DEFAULT_SYSTEM, *PAPER_SYSTEMS])
        raise InputError(f"{origin}: no system is named '{name}'; {hint}")
    system = PAPER_SYSTEMS[name.upper()]
    preset = _PRESETS[system["architecture"], size]
    return Seq2SeqSettings.parse({**system, **preset, **(changes or {})}, origin)
