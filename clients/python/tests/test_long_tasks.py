from servers import eventually
from site_under_test import value


def test_thirty_seconds_on_the_solo_pool_run_once_and_hold_up_nothing(open_site):
    # The task outlasts both the bridge's ping time-out and the queue's.
    site = open_site(queue={"timeout": "20s", "max_attempts": 1})
    site.worker("busy", "solo", size=1)
    long = site.nap.delay("long", 30)
    site.ran("long")
    prefetched = [site.nap.delay(n, 0) for n in range(3)]
    site.worker("free", "solo")
    assert [value(result) for result in prefetched] == [0, 1, 2]
    assert value(long) == "long"
    site.drained()
    assert (len(site.runs()), site.dead()) == (4, [])


def test_a_busy_worker_gives_back_what_it_prefetched_and_later_takes_work_again(site):
    site.worker("busy", size=1)
    site.late.delay("blocker")
    site.ran("blocker")
    prefetched = [site.nap.delay(n, 0) for n in range(3)]
    eventually(lambda: site.node.metric("tiffin_task_attempts_total", queue=site.queue, outcome="release") >= 3)
    with site.worker("free", "solo"):
        assert [value(result) for result in prefetched] == [0, 1, 2]
        assert {run["worker"] for run in site.runs()[1:]} == {"free"}
    site.go()
    assert value(site.add.delay(1, 2)) == 3
