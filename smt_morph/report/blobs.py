"""Arrays and texts packed for the page, which unpacks each only when it is looked at."""

import json
import zlib
from base64 import b64encode
from functools import partial
from typing import Any

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.threads import thread_map

COMPRESSION_LEVEL = 4

Part = dict[str, Any]
"""Some of the page's manifest."""


class Blobs:
    """Equal contents, such as a source text that systems share, are one blob."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._numbers)

    def packed(self) -> list[str]:
        packed = thread_map(partial(zlib.compress, level=COMPRESSION_LEVEL), self._numbers, None)
        return [b64encode(blob).decode() for blob in packed]

    def text(self, text: Corpus) -> Part:
        """Words are numbered from the most frequent, so that most tokens' high bytes are zero."""
        counts, words = text.counts(), text.vocabulary.words
        order = np.argsort(-counts, kind="stable")
        used = [words[word] for word in order[: np.count_nonzero(counts)].tolist()]
        tokens = np.argsort(order)[text.tokens]
        return {"words": self.json(used)} | self.arrays(tokens=tokens, lengths=text.lengths)

    def arrays(self, **named: np.ndarray) -> Part:
        return {name: self.array(values) for name, values in named.items()}

    def array(self, values: np.ndarray) -> Part:
        """All first bytes, then all second bytes and so on, which compresses better."""
        whole = values.dtype.kind != "f"
        kind = np.min_scalar_type(int(values.max(initial=0))) if whole else np.dtype(np.float32)
        planes = (
            values.astype(kind.newbyteorder("<"))
            .ravel()
            .view(np.uint8)
            .reshape(-1, kind.itemsize)
            .T
        )
        return self._blob(planes.tobytes(), kind.name)

    def json(self, value: object) -> Part:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        return self._blob(text.encode(), "json")

    def _blob(self, content: bytes, kind: str) -> Part:
        return {"blob": self._numbers.setdefault(content, len(self._numbers)), "type": kind}
