from regviz.base.tasks import Task, checkpoint, stage


def test_stages_that_end_out_of_order_leave_no_name_behind():
    with (task := Task("Fitting")).running():
        first, second = stage("Preparing"), stage("Preparing")
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert task.stages[-1] == "Preparing"
        second.__exit__(None, None, None)
    assert task.stages == ["Fitting"]


def test_the_progress_of_a_stage_is_not_taken_for_that_of_the_whole():
    with (task := Task("Fitting")).running():
        checkpoint(0.1)
        with stage("Preparing"):
            checkpoint(1.0)
    assert task.fraction == 0.1
