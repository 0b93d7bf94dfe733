"""One declaration is all that a new option needs in the window."""

from regviz.gui.widgets.choices import Check


def test_a_declared_control_appears_edits_unfolds_and_follows_undo(user):
    section = user.window.sidebar.choosing
    check = section.declare(
        "robust_errors",
        "",
        Check("Toy"),
        "A tip.",
        when=lambda state: state.features.basis == "legendre",
        folded=True,
        in_use=lambda state: state.settings.robust_errors,
    )
    user.click(section.unfold)
    user.document.edit(basis="chebyshev")
    user.settle()
    assert not check.isVisible()
    user.document.edit(basis="legendre")
    user.settle()
    user.click(check)
    assert user.settings.robust_errors
    user.click(section.unfold)
    assert check.isVisible()
    user.menu("Undo")
    assert not check.isChecked()


def test_hiding_the_truth_does_not_leave_its_control_unfolded_for_other_data(user):
    user.click(user.control("hide_truth"))
    user.click(user.window.sidebar.data.unfold)
    assert user.window.sidebar.data.controls["hide_truth"].isVisible()
    user.window.opening.open_example("custom")
    user.settle()
    assert not user.window.sidebar.data.controls["hide_truth"].isVisible()
