"""The plain client on a scripted node."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from queue import SimpleQueue

import pytest
from fake_node import FakeNode, FakeSocket
from servers import PATIENCE, eventually

from tiffin import AsyncClient, Client, TiffinError


@pytest.fixture
def fake(monkeypatch):
    # So that a stop which waits for any of the client's own time-outs fails, however slow the machine is.
    monkeypatch.setattr("tiffin.bridge._MAX_SILENCE", 2 * PATIENCE)
    monkeypatch.setattr("tiffin.frame_socket._FRAME_TIMEOUT", 2 * PATIENCE)
    with closing(FakeNode()) as node:
        yield node


@contextmanager
def working(fake, handler, **options):
    """At its end the worker is stopped, and must return."""
    stop, thread = threading.Event(), ThreadPoolExecutor(1)
    with Client(fake.url, timeout=2 * PATIENCE) as client:
        running = thread.submit(client.work, "orders", {"run": handler}, stop=stop, drain_timeout=0.1, **options)
        thread.shutdown(wait=False)
        try:
            yield running
        finally:
            stop.set()
        running.result(PATIENCE)


def attached(fake):
    return eventually(lambda: next((each for each in fake.sockets if each.credits), None))


def test_a_stop_does_not_wait_for_a_handshake(fake):
    fake.awake.clear()
    with working(fake, print):
        [socket] = eventually(lambda: fake.sockets)
    fake.awake.set()
    eventually(lambda: socket.closed)
    assert socket.credits == []


def test_a_stop_does_not_wait_for_a_silent_nodes_answers(fake):
    tasks = []
    with working(fake, lambda task: tasks.append(task) or task.wait_for_stop(2 * PATIENCE)):
        attached(fake).push("a")
        eventually(lambda: tasks)
        fake.awake.clear()
    assert tasks[0].stopped


def test_a_stop_does_not_wait_for_a_write(fake):
    silence = threading.Barrier(9, fake.awake.clear, PATIENCE)

    def fill_the_socket(task):
        silence.wait()
        return "x" * 4_000_000

    with working(fake, fill_the_socket, concurrency=8):
        attached(fake).push(*"abcdefgh")
        silence.wait()


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_ends_only_a_worker_that_has_never_attached(fake, caplog, status):
    started = threading.Event()
    with working(fake, lambda task: started.set()) as running:
        first = attached(fake)
        # Once it runs this, the worker has read the attach's reply.
        first.push("a")
        assert started.wait(PATIENCE)
        fake.answer = lambda socket, call: socket.refuse(call, status)
        first.cut()
        eventually(lambda: running.done() or len(fake.sockets) > 3)
        assert not running.done()
        assert caplog.text.count(f"keeps trying: Tiffin at {fake.url} refused: a {status}") == 1
        with Client(fake.url, timeout=PATIENCE) as other, pytest.raises(TiffinError, match=f"a {status}"):
            other.work("orders", {"run": print})
        fake.answer = FakeSocket.accept
        eventually(lambda: [each.credits for each in fake.sockets if not each.closed] == [[1]])


def test_a_worker_with_no_free_slot_detaches_again_if_it_is_sent_a_task(fake):
    started, go = threading.Event(), threading.Event()
    with working(fake, lambda task: started.set() or go.wait(2 * PATIENCE)):
        socket = attached(fake)
        socket.push("hung")
        assert started.wait(PATIENCE)
        socket.push(stop=["hung"])
        eventually(lambda: socket.credits == [1, 0])
        # As a node does that took the detach before an attach.
        socket.push("next")
        eventually(lambda: socket.credits == [1, 0, 0])
        go.set()
        eventually(lambda: socket.credits == [1, 0, 0, 1])


def test_an_async_client_refuses_a_call_past_its_limit_until_another_ends(fake):
    calls = SimpleQueue()
    fake.answer = lambda socket, call: calls.put((socket, call))

    async def main():
        async with AsyncClient(fake.url, timeout=PATIENCE, max_open_calls=2) as client:

            async def open_call():
                submitting = asyncio.create_task(client.submit("orders", {"name": "run"}))
                return submitting, *await asyncio.to_thread(calls.get, timeout=PATIENCE)

            (answered, socket, call), (cancelled, *_) = await open_call(), await open_call()
            with pytest.raises(TiffinError, match="max_open_calls") as raised:
                await client.metadata.read("42")
            assert (raised.value.status, raised.value.outcome) == (429, "not_stored")

            socket.accept(call)
            cancelled.cancel()
            await asyncio.wait([answered, cancelled])
            for submitting, socket, call in (await open_call(), await open_call()):
                socket.accept(call)
                assert await submitting == ["7"]

    asyncio.run(main())
    with pytest.raises(ValueError, match="max_open_calls must be 1 or more"):
        AsyncClient(fake.url, max_open_calls=0)


@pytest.mark.parametrize(("in_url", "given", "sent"), [("", None, "env"), ("", "own", "own"), (":url@", "own", "url")])
def test_the_environments_token_goes_to_any_url_that_has_no_other(fake, monkeypatch, in_url, given, sent):
    monkeypatch.setenv("TIFFIN_TOKEN", "env")
    with Client(fake.url.replace("//", f"//{in_url}"), token=given, timeout=PATIENCE) as client:
        client.submit("orders", {"name": "run"})
    assert eventually(lambda: fake.sockets)[0].authorization == f"Bearer {sent}"


def test_a_stopped_task_is_released_once_nothing_runs_it(fake):
    tasks, go = [], threading.Event()
    with working(fake, lambda task: tasks.append(task.id) or go.wait(PATIENCE), prefetch=1):
        socket = attached(fake)
        socket.push("running", "waiting")
        eventually(lambda: tasks)
        socket.push(stop=["running", "waiting"])
        eventually(lambda: socket.outcomes)
        assert socket.outcomes == ["waiting:release"]
        go.set()
        eventually(lambda: len(socket.outcomes) > 1)
    assert (tasks, socket.outcomes) == (["running"], ["waiting:release", "running:release"])


def test_find_passes_over_empty_pages_and_asks_for_none_that_it_does_not_need(fake):
    def item(task_id):
        absent = dict.fromkeys(["key", "group", "batch", "error", "expires_at"])
        times = dict.fromkeys(["run_at", "submitted_at"], "2030-01-01T00:00:00Z")
        rest = {"queue": "orders", "name": "run", "headers": {}, "ref": "r", "state": "queued", "priority": "low"}
        return {"id": task_id, "payload_base64": "/w==", "attempts": 0, **absent, **times, **rest}

    def answer(socket, call):
        asked.append(page := int(call["body"].get("cursor", 0)))
        socket.reply(call, {"items": pages[page], "next": str(page + 1) if page + 1 < len(pages) else None})

    async def find_all():
        async with AsyncClient(fake.url, timeout=PATIENCE) as client:
            return [(task.id, task.payload) async for task in client.find("orders", "queued")]

    pages, asked, fake.answer = [[], [item("a")], [], [item("b")], []], [], answer
    with Client(fake.url, timeout=PATIENCE) as client:
        assert (next(client.find("orders", "queued")).id, asked) == ("a", [0, 1])
        assert [task.id for task in client.find("orders", "queued")] == ["a", "b"]
    assert asyncio.run(find_all()) == [("a", b"\xff"), ("b", b"\xff")]
