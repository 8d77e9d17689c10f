import os
import signal

from site_under_test import value


def test_a_frozen_worker_and_one_whose_loop_hangs_lose_their_tasks(site):
    stalled = {}
    for name in ("frozen", "hung"):
        stalled[name] = site.worker(name, size=1, worker_prefetch_multiplier=1)
        site.late.delay(name)
        assert site.ran(name)[0]["worker"] == name
    os.kill(stalled["frozen"].pid, signal.SIGSTOP)
    os.kill(stalled["hung"].pid, signal.SIGUSR2)
    with site.worker("healthy"):
        assert [site.ran(name, 2)[1]["worker"] for name in stalled] == ["healthy", "healthy"]
        site.go()
        site.drained()
    os.kill(stalled["frozen"].pid, signal.SIGCONT)
    assert value(site.nap.delay("afterwards", 0)) == "afterwards"
    assert [run["worker"] for run in site.runs()[4:]] == ["frozen"]
