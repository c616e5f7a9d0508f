"""Which of the lines that replaced some others is a rewording of which."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

_WORD = re.compile(rb"[\w\x80-\xff]+|[^\w\s]")
_ALIKE = 0.6  # the share of their words, by length, that two lines have in common


class _Bits(dict[bytes, int]):
    """Each word gets a bit of its own for each character, so that `&` weighs what is shared."""

    used = 0

    def __missing__(self, word: bytes) -> int:
        self[word] = bits = (1 << len(word)) - 1 << self.used
        self.used += len(word)
        return bits


@lru_cache(maxsize=16)  # comments that are near each other ask about the same stretch
def matcher(olds: tuple[bytes, ...], news: tuple[bytes, ...]) -> Callable[[int], int | None]:
    """For two stretches of lines, none blank: from an old one's index to its rewording's."""
    return _Resemblance(olds, news).match


def resembles(old: bytes, new: bytes) -> bool:
    return _Resemblance([old], [new]).match(0) is not None


class _Resemblance:
    """Only the lines that are asked about are compared."""

    def __init__(self, olds: Sequence[bytes], news: Sequence[bytes]) -> None:
        self._bits = _Bits().__getitem__
        self._olds, self._news = list(map(self._weigh, olds)), list(map(self._weigh, news))

    def match(self, i: int) -> int | None:
        """The new line of a pair that each resemble the other more than they do any third."""
        j = _clear_winner(_scores([self._olds[i]], self._news))
        is_mutual = j is not None and _clear_winner(_scores(self._olds, [self._news[j]])) == i
        return j if is_mutual else None

    def _weigh(self, line: bytes) -> tuple[bytes, int, int]:
        words = sum(map(self._bits, set(_WORD.findall(line[:400]))))
        return line, words, words.bit_count()


_Weighed = list[tuple[bytes, int, int]]


def _scores(olds: _Weighed, news: _Weighed) -> list[float]:
    """-1 for a pair that is not alike. A line is like any that only adds to it."""
    return [
        score
        if (score := 2 * (words & others).bit_count() / (size + other_size)) >= _ALIKE
        or (other.startswith(one) and len(one) > 2)
        else -1
        for one, words, size in olds
        for other, others, other_size in news
    ]


def _clear_winner(scores: list[float]) -> int | None:
    best = max(scores)
    return scores.index(best) if best >= 0 and scores.count(best) == 1 else None
