"""The ``tiffin-celery`` command."""

import argparse
from typing import Any

from celery.app.utils import find_app

from . import support
from .errors import Unsupported

# The options that Celery puts into the message itself.
_IN_THE_MESSAGE = {"expires", "time_limit", "soft_time_limit", "countdown", "eta", "shadow", "ignore_result"}


def verdict(app: Any, name: str, given: dict[str, Any]) -> tuple[str, str, str]:
    """Whether the task can move, its queue, and why not."""
    task = app.tasks.get(name)
    declared = {**(task._get_exec_options() if task else {}), **given}
    try:
        options = app.amqp.router.route(declared, name, (), {}, task)
    except Exception as error:  # noqa: BLE001
        return "unknown", "?", f"its router fails without a call's arguments: {error!r}"
    try:
        if unknown := sorted(set(support.unlisted(options)) - _IN_THE_MESSAGE):
            raise Unsupported(f"Tiffin doesn't know the option {', '.join(unknown)}")
        return "yes", support.destination(app, name, options).name, ""
    except Unsupported as reason:
        queue = options.get("queue")
        return "no", str(getattr(queue, "alias", None) or getattr(queue, "name", "?")), str(reason)


def notes(app: Any) -> list[str]:
    """What works during a rollout, but not once the old broker is gone."""
    conf = app.conf
    needs = {
        "the rpc:// result back end": str(app.backend_cls or conf.result_backend).startswith("rpc"),
        "worker_send_task_events": conf.worker_send_task_events,
        "task_send_sent_event": conf.task_send_sent_event,
        "worker_direct": conf.worker_direct,
    }
    return [f"Before the old broker can go, give up {what}." for what, used in needs.items() if used]


def main() -> None:
    parser = argparse.ArgumentParser(prog="tiffin-celery")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    audit = commands.add_parser("audit", help="list an application's tasks, and say which can move to Tiffin")
    audit.add_argument("-A", "--app", required=True, help="the application, as celery -A takes it")
    spec = parser.parse_args().app
    try:
        app = find_app(spec)
        app.loader.import_default_modules()
    except (ImportError, AttributeError) as error:
        parser.exit(1, f"tiffin-celery: cannot load the application {spec!r}: {error}\n")

    tasks = [(name, *verdict(app, name, {})) for name in sorted(app.tasks) if not name.startswith("celery.")]
    entries = [
        (f"{entry['task']} (beat: {label})", *verdict(app, entry["task"], dict(entry.get("options", {}))))
        for label, entry in app.conf.beat_schedule.items()
    ]
    rows = [("TASK", "MOVES", "QUEUE", "WHY NOT"), *tasks, *entries]
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print(f"\n{sum(row[1] == 'yes' for row in tasks)} of {len(tasks)} tasks can move.", *notes(app), sep="\n")
    print("Options that are given in a call are checked as it is made.")
