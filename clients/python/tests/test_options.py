"""No option is ignored in silence."""

import pytest
import shop
from celery.exceptions import TaskRevokedError
from kombu import Exchange, Queue
from kombu.common import Broadcast
from site_under_test import value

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
        site.add.delay(1, 2).revoke()
    worker = site.celery("worker", "worker", "-E", "-P", "solo")
    assert worker.popen.wait(120) != 0
    assert "no task events" in worker.output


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
