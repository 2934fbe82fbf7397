"""The characters that Moses reserves (& | < > ' " [ ]), written as its tokeniser writes them."""

from collections.abc import Callable
from functools import cache

from sacremoses import MosesDetokenizer, MosesTokenizer

from smt_morph.corpus.text import Corpus, Vocabulary

_tokenizer, _detokenizer = cache(MosesTokenizer), cache(MosesDetokenizer)


def escape(text: str) -> str:
    return text if text.isalnum() else _tokenizer().escape_xml(text)


def unescape(text: str) -> str:
    return _detokenizer().unescape_xml(text) if "&" in text else text


def escaped_words(vocabulary: Vocabulary) -> Vocabulary:
    """Each word keeps its number, because no two have the same escaped form."""
    return Vocabulary.of(_spellings(vocabulary, escape))


def escaped(text: Corpus) -> Corpus:
    return Corpus(escaped_words(text.vocabulary), text.tokens, text.offsets)


def unescaped(text: Corpus) -> Corpus:
    """Two spellings of one word, such as `'` and `&apos;`, become one."""
    return text.respelt(_spellings(text.vocabulary, unescape))


def _spellings(vocabulary: Vocabulary, spell: Callable[[str], str]) -> list[str]:
    return spell(vocabulary.spelling.tobytes().decode()).split("\n")[:-1]
