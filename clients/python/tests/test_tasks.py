"""Unchanged tasks on a stock worker."""

import math
import threading
import time
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
from celery import chain, chord, group
from celery.exceptions import ChordError, TaskRevokedError, TimeLimitExceeded
from servers import eventually, patience
from site_under_test import Site, value

from tiffin_celery import Client


@pytest.fixture(scope="module", params=["prefork", "threads", "solo"])
def shop(request, node, tmp_path_factory):
    # A zone other than UTC would show a naive ETA that is misread.
    with Site(node, tmp_path_factory.mktemp(request.param), timezone="Asia/Kolkata") as site:
        site.worker(pool=request.param)
        yield site


def test_delay_and_send_task(shop):
    assert value(shop.add.delay(2, 3)) == 5
    assert value(shop.app.send_task("shop.add", kwargs={"a": "é", "b": "😋"})) == "é😋"
    seen = value(shop.context.apply_async(task_id="order 7", headers={"city": "Pune"}))
    assert (seen["id"], seen["headers"]["city"]) == ("order 7", "Pune")


@pytest.mark.parametrize(
    ("argument", "options"),
    [
        ([math.nan, 10**40, "\ud800"], {}),
        ({Decimal("1.10"), b"\0\xff"}, {"serializer": "pickle"}),
        ("rice" * 200_000, {"compression": "zlib"}),
    ],
    ids=["json", "pickle", "zlib"],
)
def test_bodies_are_opaque(shop, argument, options):
    assert sorted(value(shop.describe.apply_async([argument], **options))) == sorted(repr(argument))


def test_canvas(shop):
    chained = chain(shop.add.s(1, 2), shop.add.s(10), shop.add.s(100)).delay()
    grouped = group(shop.add.s(n, n) for n in range(5)).delay()
    joined = chord((shop.add.s(n, n) for n in range(5)), shop.total.s()).delay()
    shop.add.apply_async(("lin", "ked"), link=shop.mark.s())
    shop.broken.apply_async(link_error=shop.mark.si("errback"))
    assert (value(chained), value(grouped), value(joined)) == (113, [0, 2, 4, 6, 8], 20)
    assert len(shop.ran("linked")) == len(shop.ran("errback")) == 1


def test_retries_and_failures_are_counted_by_name(shop):
    stubborn, hopeless = shop.stubborn.delay(), shop.hopeless.delay("hopeless")
    assert value(stubborn) == 2
    with pytest.raises(KeyError):
        value(hopeless)
    assert shop.dead_letter(hopeless)["error"].startswith("KeyError('hopeless')\nTraceback")
    assert len(shop.runs("hopeless")) == 3
    eventually(lambda: (shop.ended("hopeless", "dead"), shop.ended("stubborn", "done")) == (1, 3))
    assert "no rice" in shop.dead_letter(shop.broken.delay())["error"]
    assert shop.ended("broken", "done") == 0


def test_a_task_that_exits_is_a_dead_letter_and_frees_its_place(shop):
    for result in [shop.quits.delay() for _ in range(2)]:
        assert "SystemExit" in shop.dead_letter(result)["error"]
    assert value(shop.add.delay(1, 2)) == 3


def test_a_countdown_or_an_eta_is_never_early(shop):
    due = datetime.now(timezone.utc) + timedelta(seconds=1)
    for result in [shop.context.apply_async(**when) for when in ({"countdown": 1}, {"eta": due.replace(tzinfo=None)})]:
        seen = value(result)
        assert seen["at"] >= due.timestamp()
        assert seen["eta"]


def test_an_expired_task_is_revoked_and_counted(shop):
    with pytest.raises(TaskRevokedError):
        value(shop.nap.apply_async(("expired", 0), countdown=0.5, expires=0.2))
    eventually(lambda: shop.ended("nap", "expired") == 1)
    assert not shop.runs("expired")
    assert value(shop.add.apply_async((1, 1), expires=600)) == 2


def test_a_chord_ends_though_a_member_expired_long_ago(site):
    site.worker(pool="solo")
    stale = site.nap.s("stale", 0).set(expires=datetime.now(timezone.utc) - timedelta(days=1))
    joined = chord([site.add.s(1, 2), stale], site.total.s()).delay()
    with pytest.raises(ChordError, match="TaskRevokedError"):
        value(site.app.AsyncResult(joined.id))
    # Put off like other expired tasks, it would come back.
    eventually(lambda: site.ended("nap", "done") == 1)
    assert not site.runs()


def test_reject_with_requeue_and_rate_limit(shop):
    picky, began = shop.picky.delay("picky"), time.time()
    for _ in range(4):
        shop.paced.delay("paced")
    value(picky)
    assert len(shop.runs("picky")) == 2
    # Celery's bucket lets the first two through at once.
    assert shop.ran("paced", 4)[-1]["at"] - began > 0.9


def test_time_limits_and_a_database_back_end(open_site, tmp_path):
    site = open_site(result_backend=f"db+sqlite:///{tmp_path}/results.db")
    assert site.app.AsyncResult("makes the tables").state == "PENDING"
    site.worker()
    gentle, endless = site.gentle.delay(), site.nap.apply_async(("endless", 600), time_limit=1)
    assert value(gentle) == "stopped"
    with pytest.raises(TimeLimitExceeded):
        value(endless)
    assert "TimeLimitExceeded" in site.dead_letter(endless)["error"]
    assert value(chord([site.add.s(1, 2), site.add.s(3, 4)], site.total.s()).delay()) == 10


def test_beat(site):
    site.worker(pool="solo")
    schedule = {"often": {"task": "shop.mark", "schedule": 0.2, "args": ["beat"]}}
    site.celery("beat", "beat", beat_schedule=schedule)
    assert len(site.ran("beat", 3)) >= 3


def test_what_a_worker_cannot_run_is_kept(site):
    site.worker(pool="solo", accept_content=["json"])
    site.app.send_task("shop.next_release", ["kept"])
    assert "ContentDisallowed" in site.dead_letter(site.add.apply_async((1, 2), serializer="pickle"))["error"]
    with Client(site.node.url) as client:
        client.submit(site.queue, {"name": "shop.add", "id": "foreign", "payload": [1, 2]})
        assert "not sent by Celery" in site.dead_letter(site.app.AsyncResult("foreign"))["error"]
        assert value(site.add.delay(1, 2)) == 3
        taken = take_one(client, site.queue, "shop.next_release")
    assert (taken.attempt, b"kept" in taken.payload) == (1, True)


def take_one(client, queue, name):
    taken, stop = [], threading.Event()
    with patience(stop):
        client.work(queue, {name: lambda task: taken.append(task) or stop.set()}, stop=stop)
    return taken[0]
