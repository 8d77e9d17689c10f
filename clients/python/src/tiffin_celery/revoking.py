"""``revoke`` as Tiffin's cancel. A task's id doesn't name its queue, so each of the application's queues is asked."""

import logging
from typing import Any

from celery.utils.functional import maybe_list

from tiffin import TiffinError
from tiffin.bridge import DEADLINE
from tiffin.endpoint import Endpoint, task_path
from tiffin.exact_json import Json

from .errors import Unsupported, as_broker_errors
from .rollout import Rollout

log = logging.getLogger(__name__)


def revoke(app: Any, endpoint: Endpoint, arguments: Json) -> None:
    if arguments.get("terminate"):
        raise Unsupported("Tiffin can't terminate a running task; give it a time_limit")
    missed, untracked, forbidden = _cancel(app, endpoint, arguments)
    if missed:
        raise Unsupported(_not_revoked(missed, untracked, forbidden))


def revoke_too(app: Any, rollout: Rollout, arguments: Json) -> None:
    """After the old broker's workers were told. Most ids are rightly unknown to Tiffin."""
    try:
        missed, untracked, forbidden = _cancel(app, rollout.endpoint, arguments)
        if missed and untracked:
            raise Unsupported(f"revoked on the old broker alone. {_not_revoked(missed, untracked, forbidden)}")
        if missed and forbidden:
            # Not an error, since a token may rightly cover only the queues that have moved.
            log.warning("Revoked on the old broker alone. %s", _not_revoked(missed, untracked, forbidden))
        if arguments.get("terminate") and len(missed) < len(maybe_list(arguments["task_id"])):
            raise Unsupported("revoked, but Tiffin can't terminate a task that is already running")
    except (TiffinError, Unsupported) as error:
        # While nothing is routed to Tiffin, it must not be able to break the application.
        if rollout.flags.rules.highest:
            raise
        log.warning("A task that Tiffin still holds may run: %s", error)


@as_broker_errors()
def _cancel(app: Any, endpoint: Endpoint, arguments: Json) -> tuple[list[str], set[str], set[str]]:
    """Returns the ids that were not found, the queues that don't track, and those closed to the token."""
    missed: list[str] = list(maybe_list(arguments["task_id"]))
    untracked, forbidden = set(), set()
    for queue in _queues(app):
        for task_id in list(missed):
            try:
                endpoint.http("DELETE", task_path(queue, task_id), DEADLINE)
                app.backend.mark_as_revoked(task_id, "revoked")
            except TiffinError as error:
                if error.status == 404 and "knows no task" in str(error):
                    continue
                if error.status == 403:
                    forbidden.add(queue)
                    break
                # 422: the queue has too many tasks to search.
                if error.status == 422 or (error.status == 404 and "does not track" in str(error)):
                    untracked.add(queue)
                    continue
                if error.status in (400, 404):
                    break
                # 409: it has ended, and Celery too would do nothing.
                if error.status != 409:
                    raise
            missed.remove(task_id)
    return missed, untracked, forbidden


def _queues(app: Any) -> list[str]:
    # Routing a task adds its queue to the application's.
    for name, task in app.tasks.items():
        try:
            app.amqp.router.route(dict(task._get_exec_options()), name, (), {}, task)
        except Exception:
            log.debug("The router needs the arguments of %s", name, exc_info=True)
    return list(app.amqp.queues)


def _not_revoked(missed: list[str], untracked: set[str], forbidden: set[str]) -> str:
    text = f"Tiffin found no task {', '.join(map(str, missed))} in the application's queues"
    if untracked:
        text += f"; to revoke, a queue must track its tasks, and these don't: {', '.join(sorted(untracked))}"
    if forbidden:
        text += f"; to revoke, the token needs tasks:submit, which it lacks for: {', '.join(sorted(forbidden))}"
    return text
