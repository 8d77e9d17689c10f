"""No option is ignored in silence."""

import os
import time

import pytest
import shop
from celery.exceptions import TaskRevokedError
from kombu import Exchange, Queue
from kombu.common import Broadcast
from servers import eventually, tiffin
from site_under_test import Site, value

from tiffin_celery import Unsupported, support


@pytest.mark.parametrize(
    ("settings", "options", "reason"),
    [
        ({}, {"priority": 3}, "no priorities"),
        ({"task_default_priority": 3}, {}, "no priorities"),
        ({}, {"immediate": True}, "no immediate"),
        ({}, {"queue": Broadcast("all")}, "no broadcast"),
        ({}, {"queue": "Orders"}, "lower-case"),
        ({}, {"queue": Queue("brief", message_ttl=5)}, "message_ttl"),
        ({}, {"queue": Queue("dlx", queue_arguments={"x-dead-letter-exchange": "d"})}, "x-dead-letter-exchange"),
        ({}, {"exchange": "elsewhere", "routing_key": "x"}, "reach 0"),
        ({"task_protocol": 1}, {}, "task_protocol 2"),
        ({"task_send_sent_event": True}, {}, "no events"),
        ({"broker_use_ssl": True}, {}, "tiffins://"),
        ({"result_backend": "rpc://"}, {}, "rpc://"),
    ],
)
def test_a_publish_that_cannot_be_honoured_is_refused(node, tmp_path, settings, options, reason):
    app = shop.make(str(tmp_path), broker_url=node.broker, **settings)
    with pytest.raises(Unsupported, match=reason):
        app.tasks["shop.add"].apply_async((1, 2), **options)


def test_an_unknown_option_warns_and_remote_control_fails(site):
    with pytest.warns(UserWarning, match="colour means nothing"):
        site.add.apply_async((1, 2), colour="red")
    control = site.app.control
    for command in (control.ping, control.shutdown, control.purge, control.inspect().active):
        with pytest.raises(Unsupported):
            command()
    with pytest.raises(Unsupported, match=f"must track its tasks, and these don't: {site.queue}"):
        control.revoke("stranger")
    worker = site.celery("worker", "worker", "-E", "-P", "solo")
    assert worker.popen.wait(120) != 0
    assert "no task events" in worker.output


def test_revoke_finds_a_waiting_task_on_an_untracked_queue(site):
    revoked, kept = site.nap.delay("revoked", 0), site.nap.delay("kept", 0)
    revoked.revoke()
    site.worker(pool="solo")
    assert value(kept) == "kept"
    site.drained()
    assert not site.runs("revoked")


def test_revoke_on_a_tracked_queue(open_site):
    site = open_site(queue={"track": True})
    revoked, kept = site.nap.delay("revoked", 0), site.nap.delay("kept", 0)
    revoked.revoke()
    site.worker(pool="solo")
    assert value(kept) == "kept"
    with pytest.raises(TaskRevokedError):
        value(revoked)
    assert not site.runs("revoked")
    site.drained()
    kept.revoke()
    assert site.app.AsyncResult(kept.id).state == "SUCCESS"
    with pytest.raises(Unsupported, match="found no task stranger"):
        site.app.control.revoke("stranger")
    with pytest.raises(Unsupported, match="terminate"):
        kept.revoke(terminate=True)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_task_that_is_revoked_as_it_runs_is_not_retried(open_site, elsewhere):
    site, other = open_site(queue={"track": True}), open_site()
    target = other if elsewhere else site
    worker = site.worker(size=1)
    revoked = site.insistent.delay("revoked", queue=target.queue)
    site.ran("revoked")
    revoked.revoke()
    site.go()
    worker.says(rf"{revoked.id}\] retry")
    assert site.app.AsyncResult(revoked.id).state == "REVOKED"
    assert sum(site.node.metric("tiffin_task_submitted_total", queue=each.queue) for each in (site, other)) == 1
    assert value(site.stubborn.delay()) == 2
    site.drained()
    assert (len(site.runs()), site.dead()) == (1, [])


def test_a_node_with_only_the_worker_role_serves_a_whole_application(tmp_path):
    def serve(role):
        fleet = {"kafka.clusters.main.bootstrap": os.environ["SHOP_KAFKA"], "kafka.prefix": "split"}
        fleet |= {"store.type": "sqlite", "store.sqlite.path": tmp_path / "tiffin.db"}
        options = ["--roles", role, "--port", 0, *(f"--set={name}={setting}" for name, setting in fleet.items())]
        return tiffin(tmp_path / f"{role}.node.log", "serve", *options, java_options="-XX:TieredStopAtLevel=1")

    with (
        serve("api") as api,
        serve("worker") as node,
        Site(api, tmp_path, queue={"track": True}, broker_url=node.broker) as site,
    ):
        revoked = site.mark.delay("revoked")
        revoked.revoke()
        assert node.call("GET", f"{site.path}/tasks/{revoked.id}")["state"] == "cancelled"
        site.worker(pool="solo")
        assert value(site.stubborn.delay()) == 2
        assert not site.runs()


def test_expiration_limits_the_wait_in_the_queue(site):
    site.mark.apply_async(["stale"], expiration=0.1)
    site.mark.apply_async(["fresh"], expiration=600)
    time.sleep(0.2)
    site.worker(pool="solo")
    site.ran("fresh")
    eventually(lambda: site.ended("mark", "expired") or site.runs("stale"))
    assert not site.runs("stale")


def test_a_named_exchange_leads_to_the_one_queue_that_it_would_reach(site):
    topics = Exchange("topics", "topic")
    site.app.conf.task_queues = [
        Queue(site.queue, topics, "feed.#"),
        Queue("images", topics, "*.image"),
        Queue("video", Exchange("media"), "media.video"),
    ]

    def reached(exchange, key):
        return support.destination(site.app, "shop.add", {"exchange": exchange, "routing_key": key}).name

    assert reached("topics", "feed") == reached("topics", "feed.a.b") == site.queue
    assert (reached("topics", "raw.image"), reached("media", "media.video")) == ("images", "video")
    with pytest.raises(Unsupported, match="reach 2"):
        reached("topics", "feed.image")
    site.add.apply_async((1, 2), queue="video", exchange="topics", routing_key="feed.import")
    assert site.node.metric("tiffin_task_submitted_total", queue=site.queue) == 1
