import threading

import pytest

from regviz.base import threads
from regviz.base.tasks import Task, interruptible


def test_a_thread_outlives_its_job_even_one_that_fails():
    """On Windows, polars crashes once the thread that imported it has ended."""

    def fail():
        raise LookupError(threading.current_thread())

    thread = threads.start("regviz-test", fail).exception().args[0]
    thread.join(0.1)
    assert thread.is_alive()


def test_a_job_never_waits_for_another():
    meeting = threading.Barrier(8)
    jobs = [threads.start("regviz-test", meeting.wait) for _ in range(8)]
    assert sorted(job.result() for job in jobs) == list(range(8))


def test_an_interruptible_call_passes_its_error_on():
    with Task().running(), pytest.raises(ZeroDivisionError):
        interruptible(lambda: 1 / 0)
