"""Principal components through the window's own controls."""

from regviz.workflow.examples import example


def test_it_starts_at_the_cross_validated_size_and_follows_its_slider(launch):
    user = launch(example("sparse-polynomial"))
    user.penalty("subset")
    user.enter("size", 1)
    user.penalty("pcr")
    chosen = user.fit.df
    assert user.control("size").label.text() == "components"
    user.enter("size", 2)
    assert (user.fit.df, user.fit.nonzero) == (2, len(user.fit.design.names))
    assert user.window.strip.readings.summary.verdict == "optimal"
    user.click(user.control("size").best)
    assert user.fit.df == chosen > 2
