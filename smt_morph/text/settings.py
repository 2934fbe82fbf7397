"""How a system turns ordinary text into tokens."""

from typing import Any, Literal

import regex
from pydantic import field_validator

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored


@stored("text-settings")
class TextSettings(Settings):
    tokenizer: Literal["unicode", "moses"] = "unicode"
    case: Literal["truecase", "lowercase", "keep"] = "truecase"
    letters: str | dict[str, str] = ""
    """Marks that are letters anywhere in a word: in both languages, or by language."""
    protect: tuple[str, ...] = ()
    """Regular expressions for more spans that pass untranslated."""
    sentences: bool = True
    """Whether a line is translated sentence by sentence."""

    def letters_of(self, language: str) -> str:
        given = self.letters if isinstance(self.letters, str) else self.letters.get(language, "")
        return "".join(mark for mark in given if not mark.isspace() and not mark.isalnum())

    @field_validator("protect", mode="before")
    @classmethod
    def _take_one_pattern(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value

    @field_validator("protect")
    @classmethod
    def _check_patterns(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                regex.compile(pattern)
            except regex.error as error:
                raise ValueError(f"'{pattern}' is no regular expression: {error}") from None
        return patterns
