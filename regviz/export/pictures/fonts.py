"""Fonts for the user's own words, which may be in any script."""

import re

from matplotlib import font_manager

from regviz.base.words import listed

_BUNDLED = "DejaVu Sans"
# These have a glyph for every character, but it is a box or is empty.
_PLACEHOLDERS = re.compile(r"last ?resort|adobe ?(blank|notdef)", re.IGNORECASE)
# The version of the “maxp” table in a font with TrueType outlines.
_TRUETYPE = (1, 0)
_ONLY_FAMILY = re.compile(rb"""(<tspan [^>]*font-family: '[^']*')(?=[;"])""")
# Verdana comes first because its letters are about as wide as those of the bundled font.
_FALLBACKS = b", 'Verdana', 'Arial', sans-serif"


def families_for(text: str) -> tuple[list[str], list[str]]:
    """Return the bundled font and installed ones that cover the rest, and a note if none does."""
    families = [_BUNDLED]
    lacking = _lacking(font_manager.findfont(_BUNDLED), set(text))
    # macOS hides the fonts whose names begin with a dot, so a viewer of an SVG cannot use them.
    installed = font_manager.fontManager.ttflist
    for entry in sorted(installed, key=lambda entry: (entry.name.startswith("."), entry.name)):
        if not lacking:
            break
        if entry.style == "normal" and entry.weight == 400 and not _PLACEHOLDERS.search(entry.name):
            still = _lacking(entry.fname, lacking)
            if still != lacking:
                families.append(entry.name)
                lacking = still
    note = f"No installed font has {listed(sorted(lacking))}, which may show as boxes."
    return [*families, "sans-serif"], [note] if lacking else []


def pdf_font_type(families: list[str]) -> int:
    """Return 42, which publishers prefer, if it can hold these fonts: all must be TrueType.

    Most Chinese, Japanese and Korean fonts have CFF outlines instead, which Type 3 can hold.
    """
    files = (font_manager.findfont(font_manager.FontProperties(family=[name])) for name in families)
    profiles = (font_manager.get_font(file).get_sfnt_table("maxp") for file in files)
    return 42 if all(maxp and maxp["version"] == _TRUETYPE for maxp in profiles) else 3


def with_fallback_fonts(svg: bytes) -> bytes:
    """Matplotlib names one font for each symbol of a formula, and most viewers do not have it."""
    return _ONLY_FAMILY.sub(rb"\1" + _FALLBACKS, svg)


def _lacking(font_file: str, characters: set[str]) -> set[str]:
    try:
        font = font_manager.get_font(font_file)
    except (OSError, RuntimeError):
        return characters
    return {character for character in characters if not font.get_char_index(ord(character))}
