"""One HTML file of views with working sliders. It asks nothing of any other file."""

import base64
import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from regviz.base.errors import RegvizError
from regviz.base.files import write_text
from regviz.base.limits import MAX_LIVE_BYTES, MAX_LIVE_FRAMES
from regviz.base.notes import WarningNote
from regviz.base.package import RESOURCES, __version__
from regviz.base.tasks import checkpoint, share
from regviz.base.words import counted
from regviz.export.live.cards import Markup, paragraph
from regviz.export.live.frames import Frames, LiveFrame, Wording
from regviz.export.live.sliders import LiveSlider, count_frames, sweep_sliders
from regviz.export.markup import html_text
from regviz.export.pictures.rendering import fonts_for
from regviz.figures.core.scene import Scene
from regviz.figures.core.styles import AnimationSetup, Swept

# The size of the page is forecast once so many frames are drawn.
_SAMPLE = 4
# What the style, the script and the words around the views may take.
_SPARE_BYTES = 200_000
_TOO_LARGE = (
    f"A live page holds {MAX_LIVE_FRAMES:,} frames and {MAX_LIVE_BYTES // 10**6} MB at most"
)


class View(NamedTuple):
    """HTML to put in the page's body, once each. It shows the first frame without a script."""

    html: str
    """The sliders, the readouts, the plots and the warnings."""
    words: str
    """An element that holds the frame's own words. It may go anywhere, or be left out."""
    notes: list[str]


class LivePage:
    """Add views, and then ask for the document around them. What they share is stored once."""

    def __init__(self) -> None:
        self._views: list[dict[str, object]] = []
        self._pieces = _Pieces()
        self._frames = self._first_bytes = 0

    def add_view(
        self,
        scene: Scene,
        plots: Sequence[str],
        sliders: Sequence[LiveSlider] = (),
        wording: Wording | None = None,
        views_left: int = 1,
    ) -> View:
        """Draw every frame. The room that is left is shared equally among `views_left` views.

        After each move, the view's element sends a "frame" event that bubbles.
        """
        frames, asked = Frames(scene, plots, sliders, wording), count_frames(sliders)
        room = (MAX_LIVE_BYTES - _SPARE_BYTES - self._pieces.size - self._first_bytes) / views_left
        sliders = _thinned(sliders, (MAX_LIVE_FRAMES - self._frames) // views_left)
        with fonts_for(frames.first):
            drawn = {frames.start: frames.draw(frames.start)}
            # The first frame is also written out, for print and for a browser without scripts.
            first_bytes = len(joined(drawn[frames.start].slots).encode())
            room, self._first_bytes = room - first_bytes, self._first_bytes + first_bytes
            while (affordable := _draw_all(frames, sliders, drawn, room)) < count_frames(sliders):
                sliders = _thinned(sliders, affordable)
        shown = [drawn[values] for values in _places(sliders)]
        name, self._frames = f"view{len(self._views)}", self._frames + len(shown)
        numbers = [[self._pieces.add(slot) for slot in frame.slots] for frame in shown]
        texts = [[slider.text(value) for value in slider.values] for slider in sliders]
        self._views.append({"name": name, "texts": texts, "frames": numbers})
        notes = [
            f"“{f.title}” is not drawn at first. {f.message}" for f in frames.first if f.message
        ]
        if len(shown) < asked:
            notes.append(f"{_TOO_LARGE}, so this one has {len(shown):,} of the {asked:,} frames.")
        if problems := [frame.problem for frame in shown if frame.problem]:
            lack = f"There is no fit in {counted(len(problems), 'frame')} of {len(shown):,}."
            notes.append(WarningNote(f"{lack} {problems[0]}"))
        return View(*_write_view(name, sliders, drawn[frames.start]), notes)

    def document(self, title: str, body: str, style: str = "", script: str = "") -> str:
        """Return the page. `title` is text, `body` is HTML, and the rest follow the page's own."""
        own_style, own_script = (
            (RESOURCES / "live" / name).read_text("utf-8") for name in ("page.css", "page.js")
        )
        script = own_script + script
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy = (
            "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
            f"style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
        )
        stored = {"pieces": list(self._pieces.numbers), "views": self._views}
        # Only these two can end the element early, or keep it from ending.
        data = json.dumps(stored, ensure_ascii=False, separators=(",", ":"))
        data = data.replace("</", r"<\/").replace("<!", r"\u003c!")
        return "\n".join(
            [
                '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
                f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                f"<title>{html_text(title)}</title>\n<style>{own_style}{style}</style>",
                f"</head>\n<body>\n{body}\n<footer>Made with regviz {__version__}.</footer>",
                f'<script type="application/json" id="frames">{data}</script>',
                f"<script>{script}</script>\n</body>\n</html>\n",
            ]
        )


def save_live_page(
    scene: Scene,
    plots: Sequence[str],
    knobs: Sequence[Swept],
    path: Path,
    setup: AnimationSetup | None = None,
) -> list[str]:
    """Write one view with a slider for each knob, and return the notes."""
    fit, page = scene.fit, LivePage()
    sliders = sweep_sliders(scene, knobs, setup)
    view = page.add_view(scene, plots, sliders)
    title = f"{fit.sample.response.name} in {fit.sample.table.name}"
    write_text(path, page.document(title, f"<h1>{html_text(title)}</h1>\n{view.html}"))
    return view.notes


class _Pieces:
    """Numbers each distinct piece of markup. A piece is text, or the numbers of other pieces."""

    def __init__(self) -> None:
        self.numbers: dict[str | tuple[int, ...], int] = {}
        self.size = 0
        """The bytes that they take as JSON, or a few more."""

    def add(self, markup: Markup) -> int:
        piece = markup if isinstance(markup, str) else tuple(map(self.add, markup))
        if (number := self.numbers.get(piece)) is None:
            number = self.numbers[piece] = len(self.numbers)
            if isinstance(piece, str):
                self.size += (
                    len(piece.encode()) + sum(map(piece.count, ('"', "</", "\\", "\n"))) + 3
                )
            else:
                self.size += 7 * len(piece) + 2
        return number


def _draw_all(
    frames: Frames,
    sliders: Sequence[LiveSlider],
    drawn: dict[tuple[float, ...], LiveFrame],
    room: float,
) -> int:
    """Draw the frames that are missing. Stop if they will not fit, and return how many would."""
    places, pieces = _places(sliders), _Pieces()
    pieces.add(drawn[frames.start].slots)
    shared = pieces.size
    for done, values in enumerate(places, 1):
        with share((done - 1) / len(places), 1 / len(places)):
            checkpoint(0)
            drawn[values] = drawn.get(values) or frames.draw(values)
        pieces.add(drawn[values].slots)
        each = (pieces.size - shared) / done
        if pieces.size > room or (done >= _SAMPLE and shared + each * len(places) > room):
            # It aims lower, so that the frames are seldom thinned twice.
            return min(int(0.8 * (room - shared) / max(each, 1)), len(places) - 1)
    return len(places)


def _thinned(sliders: Sequence[LiveSlider], most: int) -> list[LiveSlider]:
    """Take stops from the longest slider until there are at most so many frames."""
    counts = [len(slider.values) for slider in sliders]
    while math.prod(counts) > most:
        if max(counts, default=0) <= 3:
            raise RegvizError(
                f"{_TOO_LARGE}, and this one needs more. Choose fewer plots or terms."
            )
        counts[counts.index(max(counts))] -= 1
    return list(map(LiveSlider.thinned, sliders, counts))


def _places(sliders: Iterable[LiveSlider]) -> list[tuple[float, ...]]:
    return list(product(*(slider.values for slider in sliders)))


def joined(markup: Markup) -> str:
    return markup if isinstance(markup, str) else "".join(map(joined, markup))


def _write_view(name: str, sliders: Sequence[LiveSlider], first: LiveFrame) -> tuple[str, str]:
    """Return the view, and the element for its words. The script finds each slot by its id."""
    readouts, notes, words, *cards = (
        f'id="{name}-{index}">{joined(slot)}' for index, slot in enumerate(first.slots)
    )
    controls = []
    for slider in sliders:
        label, text = html_text(slider.label), html_text(slider.text(slider.start))
        goal = -1 if slider.goal is None else slider.values.index(slider.goal)
        controls.append(
            f'<label class="slider"><span>{label}</span><input type="range" autocomplete="off" '
            f'max="{len(slider.values) - 1}" value="{slider.values.index(slider.start)}" '
            f'aria-label="{label}" aria-valuetext="{text}" data-goal="{goal}" disabled>'
            f"<b>{text}</b></label>"
        )
    if sliders:
        still = paragraph("The sliders need a browser with scripts turned on.", "remark")
        controls.append(f"<noscript>{still}</noscript>")
    figures = "".join(f'<figure class="card" {card}</figure>' for card in cards)
    html = (
        f'<div class="view" id="{name}"><div class="controls">{"".join(controls)}'
        f'<div class="readouts" role="status" {readouts}</div></div>'
        f'<div class="cards" data-count="{len(cards)}">{figures}</div>'
        f'<div class="notes" {notes}</div></div>'
    )
    return html, f'<div class="words" {words}</div>'
