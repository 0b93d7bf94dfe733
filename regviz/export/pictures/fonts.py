"""Fonts for the user's own words, which may be in any script."""

from matplotlib import font_manager

from regviz.base.words import listed

_BUNDLED = "DejaVu Sans"


def families_for(text: str) -> tuple[list[str], list[str]]:
    """The bundled font and whichever installed ones cover the rest; and a note if none does."""
    families = [_BUNDLED]
    lacking = _lacking(font_manager.findfont(_BUNDLED), set(text))
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: entry.name):
        if not lacking:
            break
        if entry.style == "normal" and entry.weight == 400 and "Last Resort" not in entry.name:
            still = _lacking(entry.fname, lacking)
            if still != lacking:
                families.append(entry.name)
                lacking = still
    note = f"No installed font has {listed(sorted(lacking))}, which may show as boxes."
    return [*families, "sans-serif"], [note] if lacking else []


def _lacking(font_file: str, characters: set[str]) -> set[str]:
    try:
        font = font_manager.get_font(font_file)
    except (OSError, RuntimeError):
        return characters
    return {character for character in characters if not font.get_char_index(ord(character))}
