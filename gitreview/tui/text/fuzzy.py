"""Finding a name from a few of its letters."""

import re
from collections.abc import Sequence

Ranges = list[tuple[int, int]]


def occurrences(query: str, text: str) -> Ranges:
    """Where the text holds the query. Case counts only once the query has a capital."""
    return [found.span() for found in literal(query).finditer(text)] if query else []


def literal(query: str) -> re.Pattern[str]:
    return re.compile(re.escape(query), 0 if query != query.lower() else re.IGNORECASE)


def rank(query: str, names: Sequence[str]) -> list[tuple[int, Ranges]]:
    """The index of each name that matches every word, best first, with the letters that did."""
    words = query.lower().split()
    if not words:
        return [(index, []) for index in range(len(names))]
    scored: list[tuple[int, int, int, Ranges]] = []
    for index, name in enumerate(names):
        folded, total, letters = name.lower(), 0, set[int]()
        for word in words:
            found = _match(word, folded)
            if found is None:
                break
            total += found[0]
            letters.update(found[1])
        else:
            scored.append((-total, len(name), index, [(at, at + 1) for at in sorted(letters)]))
    return [(index, ranges) for _, _, index, ranges in sorted(scored)]


def _match(word: str, name: str) -> tuple[int, Sequence[int]] | None:
    """Whole runs beat scattered letters, and a file's own name beats its folders."""
    base = name.rfind("/") + 1
    for start, bonus in ((base, 40), (0, 0)):
        if (at := name.find(word, start)) >= 0:
            return 100 + bonus + 20 * _begins_word(name, at), range(at, at + len(word))
    for start, bonus in ((base, 20), (0, 0)):
        letters, at = [], start - 1
        for letter in word:
            if (at := name.find(letter, at + 1)) < 0:
                break
            letters.append(at)
        else:
            starts = sum(_begins_word(name, at) for at in letters)
            return bonus + 4 * starts - (letters[-1] - letters[0]), letters
    return None


def _begins_word(name: str, at: int) -> bool:
    return at == 0 or not name[at - 1].isalnum()
