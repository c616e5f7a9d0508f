"""Roles as colours and attributes, for each background and each depth of colour."""

from collections.abc import Callable

Rgb = tuple[int, int, int]
TRUE_COLOUR = 1 << 24
DARK_GROUND: Rgb = (22, 24, 29)
LIGHT_GROUND: Rgb = (255, 255, 255)

# role: on a dark ground, on a light one, and the SGR codes among 16 colours
_INKS = {
    "dim": (0x949CAB, 0x636C78, "2"),
    "faint": (0x606979, 0x98A1AC, "2"),
    "accent": (0x79B0FF, 0x0A62C9, "36"),
    "added": (0x6CCB85, 0x1A7A37, "32"),
    "removed": (0xF2837F, 0xC5252F, "31"),
    "warn": (0xE8BA62, 0x935F00, "35"),
    "agent": (0xC79DF5, 0x7B45D1, "35"),
    "code": (0x7FCFD6, 0x0B6B78, "36"),
    "keyword": (0xC79DF5, 0x8A36B8, "35"),
    "string": (0xD9C48F, 0x7A5A00, "36"),
    "comment": (0x8B94A3, 0x67707B, "2"),
    "constant": (0xF0A583, 0xB0400C, "36"),
    "function": (0x82B7FA, 0x1457B8, "1"),
    "type": (0x7FCFD6, 0x0B6B78, ""),
}
# role: the tint, its strength on a dark ground and on a light one, then the same among 256
# colours, then the SGR codes among 16 colours and with none
_GROUNDS = {
    "on-bar": (0x8896B0, 0.13, 0.15, 236, 254, "", ""),
    "on-gap": (0x5B93E8, 0.08, 0.08, 234, 255, "", ""),
    "on-code": (0x8896B0, 0.11, 0.11, 235, 255, "", ""),
    "on-cursor": (0x96A8CC, 0.17, 0.22, 237, 253, "", ""),
    "on-chosen": (0x5B93E8, 0.27, 0.22, 24, 153, "7", "7"),
    "on-selected": (0x5B93E8, 0.26, 0.24, 24, 153, "1", "1"),
    "on-added": (0x2EB050, 0.14, 0.13, 235, 194, "32", ""),
    "on-removed": (0xF0504A, 0.14, 0.11, 235, 224, "31", ""),
    "on-added-edge": (0x2EB050, 0.06, 0.06, 22, 194, "", ""),
    "on-removed-edge": (0xF0504A, 0.06, 0.06, 52, 224, "", ""),
    "on-added-word": (0x2EB050, 0.30, 0.28, 22, 157, "32;7", "1;4"),
    "on-removed-word": (0xF0504A, 0.30, 0.26, 52, 217, "31;7", "1;4"),
    "on-match": (0xF0BE3C, 0.42, 0.55, 94, 222, "7;4", "7"),
}
_ATTRIBUTES = {"bold": "1", "italic": "3", "underline": "4", "struck": "9"}
_LEAST_CONTRAST = 4.5  # WCAG's figure for body text


def is_dark(ground: Rgb) -> bool:
    return _luminance(ground) < 0.18


def contrast(one: Rgb, other: Rgb) -> float:
    low, high = sorted((_luminance(one), _luminance(other)))
    return (high + 0.05) / (low + 0.05)


def palette_colour(index: int) -> Rgb:
    """One of the 240 colours that every 256-colour terminal agrees on."""
    if index >= 232:
        grey = 8 + 10 * (index - 232)
        return grey, grey, grey
    red, green, blue = ((index - 16) // step % 6 for step in (36, 6, 1))
    return red and 55 + 40 * red, green and 55 + 40 * green, blue and 55 + 40 * blue


class Theme(dict[str, str]):
    """Each style's escape sequence. Tints are mixed into the terminal's own background."""

    def __init__(self, colours: int, ground: Rgb, nearest: Callable[[int, int, int], int]) -> None:
        self._colours = colours
        self._ground = ground
        self._dark = is_dark(ground)
        self._nearest = nearest

    def __missing__(self, style: str) -> str:
        roles = style.split()
        ink = next((role for role in reversed(roles) if role in _INKS), "")
        grounds = [role for role in roles if role in _GROUNDS]
        codes = ["0", *(_ATTRIBUTES[role] for role in roles if role in _ATTRIBUTES)]
        codes += self._rich(ink, grounds) if self._colours >= 256 else self._basic(ink, grounds)
        self[style] = f"\x1b[{';'.join(filter(None, codes))}m"
        return self[style]

    def _basic(self, ink: str, grounds: list[str]) -> list[str]:
        codes = [_GROUNDS[role][5] if self._colours else _GROUNDS[role][6] for role in grounds]
        if any(code not in ("", "1") for code in codes) or not ink:
            return codes  # what marks a change wins over syntax, so no marked word is dim
        code = _INKS[ink][2]
        return [*codes, code if self._colours or code in ("1", "2") else ""]

    def _rich(self, ink: str, grounds: list[str]) -> list[str]:
        ground, codes = self._ground, []
        if self._colours >= TRUE_COLOUR:
            for role in grounds:
                tint, on_dark, on_light = _GROUNDS[role][:3]
                ground = _mix(ground, _rgb(tint), on_dark if self._dark else on_light)
                codes = ["48;2;{};{};{}".format(*ground)]
        elif grounds:
            index = _GROUNDS[grounds[-1]][3] if self._dark else _GROUNDS[grounds[-1]][4]
            ground, codes = palette_colour(index), [f"48;5;{index}"]
            if self._dark and grounds[0] in ("on-added", "on-removed"):
                # The darkest red and green glare behind a whole line, so its text is tinted.
                ink = ink or grounds[0].removeprefix("on-")
        if not ink:
            return codes
        colour = _rgb(_INKS[ink][0] if self._dark else _INKS[ink][1])
        least = 2 if ink == "faint" else _LEAST_CONTRAST
        pole = (255, 255, 255) if self._dark else (0, 0, 0)
        for tenths in range(11):
            shown = _mix(colour, pole, tenths / 10)
            code = "38;2;{};{};{}".format(*shown)
            if self._colours < TRUE_COLOUR:
                # The first 16 are the user's own, and could be anything.
                index = self._nearest(*shown)
                index = index if index >= 16 else (231 if self._dark else 16)
                shown, code = palette_colour(index), f"38;5;{index}"
            if contrast(shown, ground) >= least:
                break
        return [*codes, code]


def _rgb(number: int) -> Rgb:
    return number >> 16, number >> 8 & 255, number & 255


def _mix(under: Rgb, over: Rgb, share: float) -> Rgb:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(under, over, strict=True))
    return red, green, blue


def _luminance(colour: Rgb) -> float:
    red, green, blue = (
        value / 3294.6 if value <= 10 else ((value / 255 + 0.055) / 1.055) ** 2.4
        for value in colour
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
