"""The plain client's calls."""

import asyncio
import math
import pickle
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
from servers import PATIENCE, eventually

from tiffin import AsyncClient, Client, TaskFailed, TiffinError
from tiffin.times import parse_instant


@pytest.fixture(scope="module")
def namespace(node):
    node.call("PUT", "/v1/namespaces/calls", {"owner": "shop", "schema": {"type": "object"}})
    return "calls"


@pytest.fixture
def customer():
    return str(uuid.uuid4())


def refusal(call, *arguments, **options):
    with pytest.raises(TiffinError) as raised:
        call(*arguments, **options)
    return raised.value


def test_status_wait_and_cancel(tracked, client):
    queue = tracked.queue
    due = (datetime.now(timezone.utc) + timedelta(days=1)).replace(microsecond=0)
    [task_id] = client.submit(queue, {"name": "remind", "run_at": due, "timeout": timedelta(minutes=1)})
    status = client.status(queue, task_id)
    assert (status.name, status.state, status.run_at, status.ended) == ("remind", "scheduled", due, False)
    assert client.wait(queue, task_id, 0.2) == status
    with pytest.raises(TimeoutError, match="still scheduled"):
        client.result(queue, task_id, 0)
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(client.result, queue, task_id, PATIENCE)
        assert client.cancel(queue, task_id).state == "cancelled"
        failure = waiting.exception()
    assert isinstance(failure, TaskFailed)
    assert pickle.loads(pickle.dumps(failure)).status.state == "cancelled"
    assert refusal(client.wait, queue, "stranger").status == 404


def test_partial_writes(client, namespace, customer):
    metadata, exact = client.metadata, Decimal("0.10000000000000000001")
    assert metadata.add(customer, namespace, {"/tags": ["a", "b", exact]}).version == 1
    assert metadata.add(customer, namespace, {"/tags": ("a",)}).version == 1
    assert metadata.remove(customer, namespace, {"/tags": ["a", "z"]}, if_version=1).version == 2
    patch = [{"op": "test", "path": "/tags/0", "value": "b"}, {"op": "add", "path": "/tags/0", "value": None}]
    for _ in range(2):
        assert metadata.json_patch(customer, namespace, patch, idempotency_key="once").version == 3
    failed = refusal(metadata.json_patch, customer, namespace, patch)
    assert (failed.status, failed.outcome) == (409, "not_stored")
    assert refusal(metadata.add, customer, namespace, {"/tags": "text"}).status == 400
    assert metadata.read(customer).namespaces[namespace].data == {"tags": [None, "b", exact]}


def test_history_goes_through_every_page(client, customer, node):
    node.call("PUT", "/v1/namespaces/kept", {"owner": "shop", "schema": {}, "history": "1h"})
    metadata, exact = client.metadata, Decimal("0.10000000000000000001")
    metadata.put(customer, "kept", {"n": exact})
    for _ in range(100):
        metadata.increment(customer, "kept", {"/m": 1})
    deleted = metadata.delete(customer, "kept")
    newest, *_, oldest = versions = list(metadata.history(customer, "kept"))
    assert [entry.version for entry in versions] == list(range(102, 0, -1))
    assert (newest.deleted, newest.data, newest.updated_at) == (True, None, deleted.updated_at)
    assert (oldest.deleted, oldest.data, oldest.by, oldest.job) == (False, {"n": exact}, "anonymous", None)
    assert refusal(list, metadata.history(customer, "missing")).status == 404


def test_every_metadata_call(client, namespace, customer, node):
    metadata, big = client.metadata, 2**64 + 1
    written = metadata.put(customer, namespace, {"spent": Decimal("0.10"), "gone": True}, if_version=0)
    assert refusal(metadata.put, customer, namespace, {}, if_version=0).status == 412
    metadata.patch(customer, namespace, {"gone": None, "points": big}, if_version=written.version)
    for _ in range(2):
        written = metadata.increment(customer, namespace, {"/spent": 0.2, "/points": big}, idempotency_key="once")
    found = metadata.read(customer, [namespace], consistent=True)
    document = found.namespaces[namespace]
    assert document.data == {"spent": Decimal("0.3"), "points": 2 * big}
    assert (document.version, document.updated_at) == (written.version, written.updated_at)
    assert [each.namespaces for each in metadata.lookup(["nobody", customer])] == [{}, found.namespaces]
    with Client(node.url, parse_float=float) as inexact:
        assert inexact.metadata.read(customer).namespaces[namespace].data["spent"] == 0.3

    invalid = refusal(metadata.put, customer, namespace, ["no object"])
    assert (invalid.status, invalid.outcome, len(invalid.problem["errors"])) == (422, "not_stored", 1)
    metadata.delete(customer, namespace, if_version="*")
    assert metadata.read(customer).namespaces == {}
    metadata.put(customer, namespace, {})
    metadata.erase(customer)
    assert metadata.read(customer).namespaces == {}


def test_after_a_lost_reply_only_a_safe_call_is_repeated(tracked, relay, namespace, customer):
    def losing_its_reply(call, *arguments, **options):
        relay.replies_to_lose = 1
        return call(*arguments, **options)

    with Client(relay.url, timeout=PATIENCE) as client:
        increment, one = client.metadata.increment, (customer, namespace, {"/n": 1})
        assert refusal(losing_its_reply, increment, *one).outcome == "unknown"
        losing_its_reply(increment, *one, idempotency_key="once")
        assert losing_its_reply(client.metadata.read, customer).namespaces[namespace].data == {"n": 2}

        keyed, plain = {"name": "cook", "dedupe_key": "once"}, {"name": "cook"}
        assert refusal(losing_its_reply, client.submit, tracked.queue, keyed, plain).outcome == "unknown"
        assert tracked.node.metric("tiffin_task_submitted_total", queue=tracked.queue) == 2
        [task_id] = losing_its_reply(client.submit, tracked.queue, {"name": "cook", "dedupe_key": "twice"})
        waiting = losing_its_reply(client.wait, tracked.queue, task_id, 0.1)
        assert (waiting.state, relay.replies_to_lose) == ("queued", 0)


def test_a_call_waits_for_a_connection_until_its_deadline(site, relay):
    relay.state = "down"
    with Client(relay.url, timeout=PATIENCE) as client, ThreadPoolExecutor(1) as thread:
        failure = refusal(client.submit, site.queue, {"name": "cook"}, timeout=0.3)
        assert (failure.status, failure.outcome) == (503, "not_stored")
        tries, submitting = relay.connections, thread.submit(client.submit, site.queue, {"name": "cook", "id": "7"})
        eventually(lambda: relay.connections > tries + 1)
        relay.state = "up"
        assert submitting.result() == ["7"]
    assert "closed" in str(refusal(client.submit, site.queue, {"name": "cook"}))


def test_a_call_that_runs_out_of_time_costs_no_other_call(site, relay):
    with Client(relay.url, timeout=PATIENCE) as client:
        client.submit(site.queue, {"name": "cook"})
        relay.state = "frozen"
        # On a slow machine a call may run out before it is sent, and the first may overlap a last frame from the node.
        for _ in range(2):
            eventually(lambda: "did not answer" in str(refusal(client.metadata.read, "42", timeout=0.1)))
        relay.state = "up"
        client.submit(site.queue, {"name": "cook"})
    assert relay.connections == 1


def test_an_async_call_keeps_its_deadline_behind_one_that_is_connecting():
    async def main(listener):
        async with AsyncClient(f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=PATIENCE) as client:
            patient = asyncio.create_task(client.status("orders", "7"))
            with (await asyncio.to_thread(listener.accept))[0]:
                with pytest.raises(TiffinError) as raised:
                    await asyncio.wait_for(client.submit("orders", {"name": "cook"}, timeout=0.1), PATIENCE / 4)
                assert (raised.value.status, raised.value.outcome, patient.done()) == (503, "not_stored", False)
                patient.cancel()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        asyncio.run(main(listener))


def test_a_url_may_have_a_gateways_path():
    with socket.create_server(("127.0.0.1", 0)) as gateway, ThreadPoolExecutor(1) as thread:
        gateway.settimeout(PATIENCE)
        url = f"http://127.0.0.1:{gateway.getsockname()[1]}/team/tiffin"
        with Client(url + "/", timeout=PATIENCE) as client:
            failure = thread.submit(refusal, client.status, "orders", "7")
            with gateway.accept()[0] as connection:
                request = connection.recv(65536)
                connection.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")
            assert request.startswith(b"GET /team/tiffin/eventbus/websocket ")
            assert f"{url} answered 403" in str(failure.result())


@pytest.mark.parametrize(
    ("task", "kind", "reason"),
    [
        ({"payload": math.nan}, ValueError, "JSON"),
        ({"payload": Decimal("Infinity")}, ValueError, "not a JSON number"),
        ({"payload": {1}}, TypeError, "a set is not JSON"),
        ({"payload": "x" * 9_000_000}, TiffinError, "the limit is 4194304"),
        ({"delay": -1}, ValueError, "0 or more"),
        ({"delay": "soon"}, ValueError, "not a duration"),
        ({"run_at": datetime(2100, 1, 1)}, ValueError, "needs a time zone"),
        ({"colour": "red"}, TiffinError, "colour"),
    ],
    ids=range(8),
)
def test_a_bad_task_is_refused_and_costs_no_connection(site, relay, task, kind, reason):
    with Client(relay.url, timeout=PATIENCE) as client:
        with pytest.raises(kind, match=reason):
            client.submit(site.queue, {"name": "cook", **task})
        assert client.submit(site.queue, {"name": "cook", "id": "7"}) == ["7"]
    assert relay.connections == 1


def test_an_instant_may_have_nanoseconds():
    assert parse_instant("2026-01-31T09:30:00.123456789Z").isoformat() == "2026-01-31T09:30:00.123456+00:00"
