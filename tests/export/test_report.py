import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from regviz.analysis.workspace import Workspace
from regviz.base.errors import RegvizError
from regviz.data.frames import as_table
from regviz.export.report import save_report
from regviz.figures.core.scene import Look, Scene
from regviz.model.settings import Data, Settings
from tests.export.models import LINEAR, ODD, TARGET, fitted


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_a_report_stands_alone_and_keeps_names_as_text(tmp_path):
    fit = fitted(**LINEAR)
    scene = Scene(fit, Look(), Workspace())
    notes = save_report(scene, ["fit", "qq", "map", "table"], tmp_path / "a.html", ["<i>mine"])
    page = Page(tmp_path / "a.html")
    assert not page.tags & {"script", "i", "b", "link", "iframe"}
    assert {ODD, TARGET, "<i>mine", f"{abs(fit.original[1]):.6g}"} <= {
        text.removeprefix("−") for text in page.texts
    }
    assert "“Error heat map” is left out" in notes[-1]
    assert set(notes) <= set(page.texts)
    assert len(page.sources) == 2
    for source in page.sources:
        picture = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"), validate=True)
        assert ElementTree.fromstring(picture).findall(".//{*}path")


def test_an_unwritable_place_leaves_nothing(tmp_path):
    with pytest.raises(RegvizError, match="Could not write"):
        save_report(Scene(fitted(**LINEAR), Look(), Workspace()), [], tmp_path / "no" / "a.html")
    assert list(tmp_path.iterdir()) == []


def test_control_characters_in_names_do_not_reach_the_page(tmp_path):
    table = as_table({"a\x01b": [1.0, 2, 4, 5], "y\x1b": [1.0, 3, 2, 6]})
    workspace = Workspace()
    fit = workspace.fit(Settings(Data(table, "y\x1b")).changed(inputs=("a\x01b",)))
    save_report(Scene(fit, Look(), workspace), ["fit", "table"], tmp_path / "a.html")
    assert not set((tmp_path / "a.html").read_text("utf-8")) & {"\x01", "\x1b"}


@pytest.mark.parametrize(
    ("inputs", "degree", "is_listed"),
    [(("x", ODD), 2, True), (("x", ODD), 1, False), (("x", "kind"), 2, False)],
)
def test_interactions_are_listed_only_where_there_can_be_products(
    tmp_path, inputs, degree, is_listed
):
    scene = Scene(fitted(inputs=inputs, basis="poly", degree=degree), Look(), Workspace())
    save_report(scene, [], tmp_path / "a.html")
    assert ("interactions" in Page(tmp_path / "a.html").texts) == is_listed
