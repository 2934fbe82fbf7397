"""The settings of a morph-aware system."""

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored


@stored("aware-settings")
class AwareSettings(Settings):
    morph_context: bool = True
    """The context model sees each word's stems and ending, and not only the word."""
    stem_alignment: bool = True
    """Words are aligned by their stems, and rare compounds part by part."""
    consensus: bool = True
    """They are also aligned by their morphs and by their first letters, and the alignments vote."""
    overlap: bool = True
    """A target word is scored by the letters that it shares with the source word's translations."""
    pooling: bool = True
    """Phrase probabilities are also counted over stems, and over endings."""
    ending_lm: bool = True
    """A long language model of the frequent words, with only the endings of the others."""
    allomorphs: bool = True
    """Variants of a stem or a suffix count as one."""
    stem_letters: int = Field(default=5, ge=1)
    """Stems that agree in this many first letters are variants."""
    backoff: bool = True
    """A rare word may be translated morph by morph."""
    guided_alignment: bool = True
    """For that, morphs are aligned within linked words, and not within whole sentences."""
    word_lm: bool = True
    """For that too, a language model of whole words follows the morphs."""
    neighbours: bool = True
    """A rare word may be translated as the known ones that begin like it."""
    cognates: bool = True
    """A rare word may be translated letter by letter, as the corpus's cognates teach."""
    relatives: bool = True
    """With `overlap`, a word may take the most typical translations of all that share its stem."""
    loans: bool = True
    """Any word may be borrowed, with the affixes that loans take in the training text."""
    common: int = Field(default=50, ge=0)
    """The highest training count at which a word is still translated by morphs and relatives."""
    rare: int = Field(default=3, ge=0)
    """The highest training count at which a word is rare."""
