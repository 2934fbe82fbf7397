"""Which marks an orthography uses as letters, and where in a word."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from smt_morph.text.scanning import lines_with
from smt_morph.text.scripts import APOSTROPHES, EXTENDER, HYPHENS, LETTER, any_of, compiled
from smt_morph.text.words import WordSplitter

_END = f"[{LETTER}{EXTENDER}]"
_CANDIDATE = compiled(
    r"[[[\p{P}\p{S}]&&\p{Script=Common}]"
    r"--[\p{Ps}\p{Pe}\p{Extended_Pictographic}\p{East_Asian_Width=W}\p{East_Asian_Width=F}]]"
)
_SEPARATOR = compiled(r"[\p{Terminal_Punctuation}\p{Pd}\p{Quotation_Mark}/…]")
_FRAMING = compiled(r"[\p{Quotation_Mark}\p{Line_Break=OP}\p{Pd}\p{Sc}.,;…]")
_AS_ONE = str.maketrans(APOSTROPHES + HYPHENS, "'" * len(APOSTROPHES) + "-" * len(HYPHENS))
_APOSTROPHE = any_of(APOSTROPHES)
_JOINED = compiled(f"(?<={_END}){_APOSTROPHE}(?={LETTER})")
_DETACHED = compiled(f"(?<={_END})(?: ({_APOSTROPHE}) ?|({_APOSTROPHE}) )(?={LETTER})")
_AT_EDGE = compiled(f"(?<!{_END})'(?={LETTER})|(?<={_END})'(?!{LETTER})")
_QUOTATION = compiled(f"(?<!{_END})['‘]{LETTER}(?:[^']|(?<={_END})'(?={LETTER})){{0,200}}'(?!\\w)")
_OPENING_HYPHEN = compiled(rf"-(?<!\S-){LETTER}")
_OPENING_DASH = compiled(rf"(?m)-(?<!\S-)(?={LETTER})(?:(?<=^ *-|[.,:;!?] +-)|[^\n-]*\S-(?!\w))")
_STOPS = '.,()[]"“”«»„¿¡'


def learn_letters(chunks: Mapping[str, int], lines: Sequence[str], declared: str) -> WordSplitter:
    """A splitter for the orthography of `lines`, whose unprotected chunks have these counts."""
    counts: dict[str, int] = defaultdict(int)
    spellings = "\n".join(chunks).lower()
    for form, usual in _AS_ONE.items():
        spellings = spellings.replace(chr(form), chr(usual))
    for chunk, count in zip(spellings.split("\n"), chunks.values()):
        counts[chunk] += count
    marked = [chunk for chunk in counts if not chunk.isalpha()]
    marks = sorted(set(_CANDIDATE.findall("".join(set("".join(marked))))))
    holders = {mark: {chunk: counts[chunk] for chunk in marked if mark in chunk} for mark in marks}
    bare = {chunk.strip(_STOPS) for chunk in counts}
    inner = "".join(mark for mark in marks if _stands_inside(mark, holders[mark], bare))
    edge_marks = [mark for mark in marks if mark in f"{inner}'-" or not _FRAMING.match(mark)]
    if "'" in edge_marks and _are_quotes(lines):
        edge_marks.remove("'")
    initial, final = _edge_letters(counts, edge_marks, inner)
    # A word that always ends a question does not make the question mark a letter.
    final = "".join(mark for mark in final if mark in f"{inner}'-" or not _SEPARATOR.match(mark))
    inner += initial.replace("-", "")
    if _hyphens_belong_to_words(lines):
        initial, final = f"{initial}-", f"{final}-"
    declared = declared.translate(_AS_ONE)
    inner, initial, final = (_all_forms(found + declared) for found in (inner, initial, final))
    return WordSplitter(inner, initial, final)


def _stands_inside(mark: str, holders: Mapping[str, int], words: set[str]) -> bool:
    """A letter is often between letters, and unlike a separator it joins what are no words."""
    between = compiled(f"(?<!{_END})(?=({_END}++){any_of(mark)}++({LETTER}{_END}*))")
    runs = compiled(f"{any_of(mark)}+").findall
    found = {chunk: sides for chunk in holders if (sides := between.findall(chunk))}
    inside = sum(holders[chunk] * len(sides) for chunk, sides in found.items())
    total = sum(count * len(runs(chunk)) for chunk, count in holders.items())
    pairs = {pair for sides in found.values() for pair in sides}
    if mark in "'-":
        return mark == "'" and len(pairs) >= max(1, 0.002 * len(words))
    of_uses, of_words = (0.4, 0.01) if _SEPARATOR.match(mark) else (0.15, 0.0005)
    separated = sum(left in words and right in words for left, right in pairs)
    common = inside >= of_uses * total and len(pairs) >= max(2, of_words * len(words))
    return common and 2 * separated < len(pairs)


def _edge_letters(counts: Mapping[str, int], marks: list[str], inner: str) -> tuple[str, str]:
    """A word has its first and last letter every time, and its punctuation only now and then."""
    edge, joint = any_of("".join(marks)), any_of(f"{inner}'-")
    word = compiled(rf"({edge}?)({LETTER}(?:{joint}*+[{_END}\p{{N}}])*+)({edge}?)")
    stems = Counter({chunk: count for chunk, count in counts.items() if chunk.isalpha()})
    seen: list[dict[str, Counter[str]]] = [{mark: Counter() for mark in marks} for _ in range(2)]
    for chunk, count in counts.items():
        for first, stem, last in () if chunk.isalpha() else word.findall(chunk):
            stems[stem] += count
            for side, mark in zip(seen, (first, last)):
                if mark:
                    side[mark][stem] += count

    def is_letter(mark: str, marked: Counter[str]) -> bool:
        repeated = {stem: count for stem, count in marked.items() if stems[stem] > 1}
        if (uses := sum(repeated.values())) < 5 or len(repeated) < 3:
            trusted = mark == "'" or not _SEPARATOR.match(mark)
            return mark in inner and trusted and (mark != "'" or len(marked) > 0.005 * len(stems))
        if mark not in f"{inner}-" and len(marked) < 0.005 * len(stems):
            return False
        again = sum(count * (count - 1) / (stems[stem] - 1) for stem, count in repeated.items())
        return again > (0.3 if mark in inner and mark not in ".,;?!" else 0.6) * uses

    initial, final = ("".join(m for m in marks if is_letter(m, side[m])) for side in seen)
    return initial, final


def _are_quotes(lines: Sequence[str]) -> bool:
    """Whether the apostrophes at the edges of words mostly open and close in pairs."""
    text = _with_apostrophes(lines).translate(_AS_ONE)
    paired = sum(len(_QUOTATION.findall(line)) for line in text.split("\n"))
    return 2 * paired > 0.6 * len(_AT_EDGE.findall(text))


def _hyphens_belong_to_words(lines: Sequence[str]) -> bool:
    """Whether a hyphen that starts a word mostly marks a compound (`2020 -strategia`), and is not
    a dash that opens speech or an aside."""
    text = "\n".join(line for line in lines if " -" in line or line[:1] == "-")
    return len(_OPENING_HYPHEN.findall(text)) >= max(5, 3 * len(_OPENING_DASH.findall(text)))


def _with_apostrophes(lines: Sequence[str]) -> str:
    """The lines that have any, as one text."""
    return "\n".join(lines[number] for number in lines_with(lines, APOSTROPHES))


def _all_forms(marks: str) -> str:
    forms = {"'": APOSTROPHES, "-": HYPHENS}
    return "".join(forms.get(mark, mark) for mark in sorted(set(marks)))


def usual_apostrophe(lines: Sequence[str]) -> str | None:
    text = _with_apostrophes(lines)
    in_words = Counter(
        compiled(f"(?<={_END}){_APOSTROPHE}|{_APOSTROPHE}(?={LETTER})").findall(text)
    )
    return max(in_words, key=in_words.__getitem__, default=None)


def joins_apostrophes(lines: Sequence[str]) -> bool:
    """Whether the text has many apostrophes, and nearly all between two letters."""
    text = _with_apostrophes(lines)
    return len(_JOINED.findall(text)) >= max(20, 0.9 * sum(map(text.count, APOSTROPHES)))


def rejoin_apostrophes(lines: Sequence[str]) -> Sequence[str]:
    """Undo a tokeniser that has made `jach ' a` or `jach 'a` of most words like `jach'a`."""
    text = _with_apostrophes(lines)
    if len(_DETACHED.findall(text)) <= max(len(_JOINED.findall(text)), 10) or _are_quotes(lines):
        return lines
    return [_DETACHED.sub(r"\1\2", line) for line in lines]
