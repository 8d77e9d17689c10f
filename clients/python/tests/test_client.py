import threading

from servers import eventually, patience

from tiffin_celery import Client


def test_a_plain_worker_retries_keeps_results_and_reconnects(open_site, relay):
    site, stop, seen = open_site(queue={"track": True}), threading.Event(), []

    def cook(task):
        seen.append((task.payload, task.attempt))
        if task.payload == "dal" and task.attempt == 1:
            raise RuntimeError("no gas")
        if task.payload == b"\xff":
            # The answer to this delivery is lost with its connection.
            relay.state = "down"
            eventually(lambda: task.stopped)
            relay.state, cooks["cook"] = "up", lambda again: stop.set() or object()
        return {"served": task.payload == "dal"}

    cooks = {"cook": cook}
    with Client(relay.url) as client, patience(stop):
        dal, raw = client.submit(
            site.queue,
            {"name": "cook", "key": "table", "payload": "dal"},
            {"name": "cook", "key": "table", "payload_base64": "/w=="},
        )
        client.work(site.queue, cooks, stop=stop)
    assert seen == [("dal", 1), ("dal", 2), (b"\xff", 1)]
    site.drained()
    assert site.node.call("GET", f"{site.path}/tasks/{dal}")["result"] == {"served": True}
    # A result that is not JSON doesn't undo the work.
    assert site.node.call("GET", f"{site.path}/tasks/{raw}")["state"] == "done"
