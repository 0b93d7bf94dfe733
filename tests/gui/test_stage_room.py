"""A step of a lesson spends its room only on what the reader needs."""

from dataclasses import replace

from regviz.gui.widgets.rich_text import RichText
from regviz.lessons.reading import read_lesson
from tests.gui.test_stage import CHOICE, LESSON, ask, shown


def test_a_claim_that_guards_the_model_adds_no_number_to_the_foot(user, tmp_path):
    (path := tmp_path / "mine.toml").write_text(LESSON)
    lesson = read_lesson(path)
    step = replace(lesson.steps[0], claims=("terms = 9", "optimal = 1", "train < start.train"))
    user.window.teaching.begin(replace(lesson, steps=(step,)))
    user.settle()
    assert [one.name for one in user.window.strip.readings.shown] == ["test MSE", "train MSE"]


def test_an_answer_takes_the_room_of_the_task_and_repeats_nothing(user, tmp_path):
    (path := tmp_path / "mine.toml").write_text(LESSON)
    strip = ask(user, path, CHOICE)
    user.click(strip.question.choices[1].button)
    user.enter("degree", 9)
    assert shown(strip.answer.words) == "More bends." and not shown(strip.card.task)
    user.enter("degree", 1)
    assert shown(strip.card.task) == "Raise the power."


def test_no_line_begins_with_the_full_stop_after_a_formula(qtbot):
    qtbot.addWidget(text := RichText())
    text.set_text("Each fit is a point $(a, b)$. It moves.")
    qtbot.waitUntil(lambda: not text.is_typesetting, timeout=20_000)
    for width in range(60, 260):
        text.heightForWidth(width)
        block = text.glossed.document.firstBlock()
        starts = [block.layout().lineAt(i).textStart() for i in range(block.layout().lineCount())]
        assert starts and "." not in [block.text()[at] for at in starts]
    assert text.accessibleName().endswith("). It moves.")
