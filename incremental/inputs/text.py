"""Free text as vectors, without a vocabulary.

Saved models depend on how a text becomes features.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from incremental.inputs.projection import projected

TEXT_SLOTS = 768
"""For each column of text. Time and memory grow with it, and beyond it accuracy hardly does."""

FADE = 0.8
"""A piece counts this much less for each letter before it: stems tell more than endings."""
WORD_WEIGHT = 0.4
"""Of a whole word, and of a pair of neighboring words."""

SHORT = 16
"""Words. In a longer text, pieces and pairs count less and less: they would drown its words."""

_FAINT = 0.1
_SAMPLE = 200
_TAGS, _AS_SPACES = re.compile(r"[\w ,;|-]+"), str.maketrans(",;|", "   ")
_FIRST_IDEOGRAPH = "\u2e80"  # from here on, a character is a syllable or a word
# Thai and Lao, Tibetan and Burmese, and Khmer, whose letters run on without spaces.
_UNSPACED = ("\u0e00", "\u109f"), ("\u1780", "\u17ff")


def _spaced(character: str) -> str:
    """Punctuation parts words, and a symbol is a word. Marks, such as vowel signs, stay."""
    kind = unicodedata.category(character)[0]
    return character if kind in "LMN" else f" {character} " if kind == "S" else " "


def hashed(terms: Iterable[str]) -> NDArray[np.int64]:
    return np.fromiter((crc32(term.encode(errors="replace")) for term in terms), np.int64)


def hashed_in_column(position: int, texts: Iterable[str]) -> NDArray[np.uint64]:
    """To be summed over a row's cells. Checksums alone are so regular that the sums collide."""
    return np.asarray(pd.util.hash_array(hashed(f"{position} {text}" for text in texts)))


def words(text: str) -> list[str]:
    """In one case and one Unicode form."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return text.translate({ord(character): _spaced(character) for character in set(text)}).split()


def pieces(word: str) -> dict[str, float]:
    """A word's runs of 3 and 4 characters, its two ends included, with their weights.

    Chinese, Japanese and Korean get runs of 1 and 2. In a script without spaces a "word" is a
    whole phrase, so its pieces count alike.
    """
    if (last := max(word)) >= _FIRST_IDEOGRAPH:
        return {word[i : i + n]: 0.5 for n in (1, 2) for i in range(len(word) - n + 1)}
    padded = f"<{word}>"
    runs = [(padded[i : i + n], i) for n in (3, 4) for i in range(len(padded) - n + 1)]
    if _is_unspaced(last):
        return {run: 0.5 for run, _ in runs}
    return {run: 0.65 * FADE**i for run, i in reversed(runs)}


def text_features(
    text: str, counted: bool = True, pieces: Callable[[str], dict[str, float]] = pieces
) -> dict[str, float]:
    """Words by the logarithm of their counts; and, once each, their pieces and their pairs.

    If not `counted`, a word counts once too, and the text's length doesn't matter.
    """
    found, features = words(text), dict[str, float]()
    counts = Counter(found if counted else dict.fromkeys(found, 1))
    detail = SHORT / max(len(found), SHORT) if counted else 1
    # Where words are not spaced, their pieces are all there is to go by.
    if detail >= _FAINT or _word_count(text[:_SAMPLE]) > 2 * len(text[:_SAMPLE].split()):
        for word in counts:
            features |= pieces(word)
        features |= {f"{one} {other}": WORD_WEIGHT for one, other in pairwise(found)}
    weight = WORD_WEIGHT / detail
    return features | {f" {word}": weight * (1 + math.log(n)) for word, n in counts.items()}


def text_vectors(
    texts: Sequence[str], n_slots: int = TEXT_SLOTS, counted: bool = True
) -> NDArray[np.float64]:
    """(n, n_slots) Vectors of length 1, which are alike as far as the texts share features."""
    vectors, known_pieces = np.empty((len(texts), n_slots)), lru_cache(2**14)(pieces)
    for row, text in enumerate(texts):
        features = text_features(text, counted, known_pieces)
        weights = np.fromiter(features.values(), float)
        hashes = np.fromiter(map(crc32, map(str.encode, features)), np.int64)
        vectors[row] = projected(weights, hashes, np.array([0, len(hashes)]), n_slots)[0]
    return vectors


def mean_words(texts: Sequence[str]) -> float:
    """Of a sample of the texts, and of their beginnings. A list of tags may lack its spaces."""
    sample = [text[:_SAMPLE] for text in texts[:: 1 + len(texts) // _SAMPLE]]
    spaced = (text.translate(_AS_SPACES) if _TAGS.fullmatch(text) else text for text in sample)
    return sum(map(_word_count, spaced)) / max(len(sample), 1)


def _word_count(text: str) -> float:
    """By spaces alone, so that a code or an address on the web is one word, and a date none."""
    count = 0.0
    for part in text.split():
        letters = [character for character in part if character.isalpha()]
        ideographs = sum(letter >= _FIRST_IDEOGRAPH for letter in letters)
        count += max(bool(letters), ideographs / 2 + sum(map(_is_unspaced, letters)) / 3)
    return count


def _is_unspaced(character: str) -> bool:
    return any(first <= character <= last for first, last in _UNSPACED)
