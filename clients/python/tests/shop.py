"""An ordinary Celery application. Its tasks note each run in a journal."""

import json
import os
import signal
import sys
import time
from pathlib import Path

from celery import Celery
from celery.exceptions import Reject, SoftTimeLimitExceeded

import tiffin_celery


def make(folder, route=None, **settings):
    app = Celery("shop", set_as_current=False)
    app.conf.update({"result_backend": f"file://{folder}", "accept_content": ["json", "pickle"], **settings})
    if route:
        tiffin_celery.route(app, route)

    def task(**options):
        return lambda function: app.task(name=f"shop.{function.__name__}", shared=False, **options)(function)

    def note(label):
        with Path(folder, "journal").open("a") as journal:
            run = {"label": label, "worker": os.environ.get("SHOP_WORKER"), "pid": os.getpid(), "at": time.time()}
            journal.write(json.dumps(run) + "\n")

    def wait_for(label):
        note(label)
        while not Path(folder, "go").exists():
            time.sleep(0.05)
        return label

    @task()
    def add(a, b):
        return a + b

    @task()
    def total(numbers):
        return sum(numbers)

    @task()
    def describe(value):
        return repr(value)

    @task(ignore_result=True)
    def mark(label):
        note(label)

    @task(priority=5, ignore_result=True)
    def urgent(label):
        note(label)

    @task(rate_limit="2/s", ignore_result=True)
    def paced(label):
        note(label)

    @task(bind=True)
    def context(self):
        return {"id": self.request.id, "eta": self.request.eta, "headers": self.request.headers, "at": time.time()}

    @task(bind=True)
    def stubborn(self):
        if self.request.retries < 2:
            raise self.retry(countdown=0.2)
        return self.request.retries

    @task(autoretry_for=(KeyError,), max_retries=2, default_retry_delay=0.1)
    def hopeless(label):
        note(label)
        raise KeyError(label)

    @task()
    def broken():
        raise ValueError("no rice \ud800")

    @task()
    def quits():
        sys.exit(3)

    @task(acks_late=True)
    def picky(label):
        first = label not in Path(folder, "journal").read_text()
        note(label)
        if first:
            raise Reject(requeue=True)

    @task(soft_time_limit=0.5)
    def gentle():
        try:
            time.sleep(600)
        except SoftTimeLimitExceeded:
            return "stopped"

    @task(acks_late=True)
    def nap(label, seconds):
        note(label)
        time.sleep(seconds)
        return label

    @task(acks_late=True)
    def late(label):
        return wait_for(label)

    @task(bind=True)
    def insistent(self, label, **options):
        if not self.request.retries:
            wait_for(label)
            raise self.retry(countdown=0, **options)
        note(label)

    @task()
    def early(label):
        return wait_for(label)

    @task(acks_late=True)
    def poison():
        note("poison")
        os.kill(os.getpid(), signal.SIGKILL)

    return app


if "SHOP" in os.environ:
    app = make(**json.loads(os.environ["SHOP"]))
    app.set_current()
    # Hangs the worker's main loop, while its other threads go on.
    signal.signal(signal.SIGUSR2, lambda *_: time.sleep(600))
