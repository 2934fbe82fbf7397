"""The levers of a morph-aware system."""

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored


@stored("aware-settings")
class AwareSettings(Settings):
    guided_alignment: bool = True
    """Links between words, aligned by their stems, guide the alignment of morphs."""
    word_phrases: bool = True
    """The phrases that those word links give are pooled with the morph alignment's."""
    allomorphs: bool = True
    """Variants of a morph count as one in alignment, and in two more lexical weights."""
    stem_letters: int = Field(default=5, ge=1)
    """Stems that agree in this many first letters are variants."""
    fronting: bool = True
    """In a language that needs far fewer words than the other, each word's last suffix is
    translated as if it stood before the word."""
    word_boundaries: bool = True
    """Phrases are measured in words, and scored for where they cut words."""
    word_lm: bool = True
    """A language model of whole words, which also counts those that it has never seen."""
    ending_lm: bool = True
    """A long language model of the frequent morphs, with only the endings of the others."""
    backoff: bool = True
    """A rare morph may be translated as the known ones that begin like it."""
    cognates: bool = True
    """A rare word may be translated letter by letter, as the corpus's cognates teach."""
    rare: int = Field(default=3, ge=0)
    """The highest training count at which a word is rare."""
