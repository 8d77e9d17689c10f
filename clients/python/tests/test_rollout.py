"""Two brokers at once. The routing is the node's one shared setting, so all of its tests are in this lane."""

import itertools
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import shop
from servers import PATIENCE, ROOT, Process, eventually, rabbitmq
from site_under_test import Site, value

from tiffin_celery import Unsupported
from tiffin_celery.flags import Rules
from tiffin_celery.rollout import rollouts


@pytest.fixture(scope="module")
def rabbit(tmp_path_factory):
    with rabbitmq(tmp_path_factory.mktemp("rabbit") / "server") as url:
        yield url


@pytest.fixture(scope="module")
def fleets(node, rabbit, tmp_path_factory):
    with Site(node, tmp_path_factory.mktemp("fleets"), broker_url=rabbit, route=node.url) as site:
        site.worker("old")
        site.worker("new", broker=node.broker)
        yield site


def set_routing(site, *rules):
    """Returns once this process has the rules."""
    answer = site.node.call("PUT", "/v1/routing", {"rules": [{"match": m, "percent": p} for m, p in rules]})
    flags = rollouts[site.app].flags
    eventually(lambda: flags.rules.answer == answer)


def where(site, task, label, **options):
    task.apply_async([label], **options)
    return site.ran(label)[0]["worker"]


def test_from_none_to_all_and_back_under_load(fleets):
    stop, sent = threading.Event(), []

    def load():
        for n in itertools.takewhile(lambda _: not stop.wait(0.004), itertools.count()):
            fleets.mark.apply_async([n], task_id=f"load-{n}")
            sent.append(n)

    stages = []
    with ThreadPoolExecutor(1) as thread:
        loading = thread.submit(load)
        try:
            for percent, count in ((0, 100), (25, 600), (100, 100), (0, 100)):
                set_routing(fleets, ("shop.*", percent))
                first = len(sent) + 1
                eventually(lambda end=first + count: len(sent) >= end or loading.done())
                stages.append(range(first, first + count))
        finally:
            stop.set()
        loading.result()

    eventually(lambda: {run["label"] for run in fleets.runs()} >= set(sent))
    fleets.drained()
    runs = [run for run in fleets.runs() if isinstance(run["label"], int)]
    assert Counter(run["label"] for run in runs) == Counter(sent)
    moved = {run["label"] for run in runs if run["worker"] == "new"}
    shares = [100 * len(moved.intersection(stage)) / len(stage) for stage in stages]
    assert shares == [0, pytest.approx(25, abs=6), 100, 0]


def test_only_what_is_supported_moves(fleets, caplog):
    set_routing(fleets, ("shop.paced", 0), ("*", 100))
    assert where(fleets, fleets.mark, "plain", countdown=0.1, expires=600, compression="zlib") == "new"
    assert where(fleets, fleets.paced, "first match") == "old"
    assert where(fleets, fleets.urgent, "its own priority") == "old"
    assert where(fleets, fleets.mark, "a call's priority", priority=1) == "old"
    assert where(fleets, fleets.mark, "unknown option", colour="red") == "old"
    assert value(fleets.add.delay("x" * 300_000, "")) == "x" * 300_000
    for reason in ("no priorities", "option colour", "limit"):
        assert reason in caplog.text
    never = fleets.mark.apply_async(["never"], countdown=3600)
    never.revoke()
    assert never.state == "REVOKED"
    with pytest.raises(Unsupported, match="revoked on the old broker alone"):
        fleets.mark.app.control.revoke("stranger")


def test_a_chain_crosses_between_the_brokers(fleets):
    set_routing(fleets, ("shop.nap", 100))

    def crossed():
        label = str(time.time())
        (fleets.mark.si(label) | fleets.nap.si(label, 0) | fleets.mark.si(label)).delay()
        return [run["worker"] for run in fleets.ran(label, 3)] == ["old", "new", "old"]

    # The workers' children have pollers of their own.
    eventually(crossed)


def test_tasks_go_to_the_old_broker_while_tiffin_is_unreachable(fleets, relay):
    app = shop.make(**{**fleets.settings, "route": relay.url})
    mark, flags = app.tasks["shop.mark"], rollouts[app].flags
    set_routing(fleets, ("*", 100))
    eventually(lambda: flags.percent("shop.mark") == 100)
    assert where(fleets, mark, "reachable") == "new"

    connections, began = relay.connections, time.monotonic()
    for _ in range(100):
        mark.delay("no fetch")
    assert relay.connections - connections <= 1 + (time.monotonic() - began)

    relay.state = "down"
    time.sleep(0.5)
    assert where(fleets, mark, "unreachable") == "old"
    relay.state = "up"
    eventually(lambda: flags.percent("shop.mark") == 100)
    assert where(fleets, mark, "back") == "new"

    relay.state = "frozen"
    assert where(fleets, mark, "frozen", confirm_timeout=2) == "old"
    assert flags.percent("shop.mark") == 0


def test_a_worker_must_know_the_old_broker_when_that_came_from_the_environment(fleets, rabbit, open_site):
    set_routing(fleets, ("*", 0))
    site = open_site(route=fleets.node.url)
    variables = {"CELERY_BROKER_URL": rabbit}
    arguments = ["-b", site.node.broker, "worker", "-P", "solo", "-l", "info"]
    lost = site.celery("lost", *arguments, variables=variables, broker_url=None)
    assert "set CELERY_BROKER_WRITE_URL" in lost.says("Unsupported: .*| ready")[0]
    assert lost.popen.wait(PATIENCE) != 0

    variables["CELERY_BROKER_WRITE_URL"] = rabbit
    site.worker("new", "solo", broker=site.node.broker, variables=variables, broker_url=None)
    (site.mark.si("step") | site.mark.si("next step").set(queue=fleets.queue)).delay()
    assert fleets.ran("next step")[0]["worker"] == "old"


def test_a_star_is_the_only_wildcard():
    rules = Rules({"rules": [{"match": "a.[b]?", "percent": 1}, {"match": "*.b.*", "percent": 0.5}]})
    assert [rules.percent(name) for name in ("a.[b]?", "a.bc", "a.b.c.d", "axb.c")] == [1, 0, 0.5, 0]


def test_the_guide_with_the_package_installed_elsewhere(node, rabbit, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    shutil.copytree(ROOT / "clients/python", tmp_path / "source", ignore=shutil.ignore_patterns(".*", "tests"))
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "env")
    python = tmp_path / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir", "./source[celery]")
    shutil.rmtree(tmp_path / "source")
    assert list(tmp_path.glob("env/lib/*/site-packages/tiffin_celery/py.typed"))

    guide = (ROOT / "docs/how-to/move-from-celery.md").read_text()
    for name, code in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", guide, re.DOTALL):
        (tmp_path / name).write_text(
            code.replace("amqp://127.0.0.1", rabbit).replace("http://127.0.0.1:8080", node.url)
        )
    assert run("env/bin/tiffin-celery", "audit", "-A", "shop") in guide

    node.call("PUT", "/v1/queues/celery", {"owner": "shop"})
    node.call("PUT", "/v1/routing", {"rules": [{"match": "shop.*", "percent": 100}]})
    with ExitStack() as running:

        def start(name, *arguments):
            return running.enter_context(Process([python, "-u", *arguments], tmp_path / f"{name}.log"))

        old = start("old", "-m", "celery", "-A", "shop", "worker", "-c", "1")
        new = start("new", "-m", "celery", "-A", "shop", "-b", node.broker, "worker", "-c", "1")
        run(python, "-c", "import shop, time; time.sleep(2); shop.receipt.delay(7); shop.alert.delay('fire')")
        new.says("receipt for order 7")
        old.says("alert: fire")
