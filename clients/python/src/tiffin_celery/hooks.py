"""All that importing the package changes in Celery. An application that doesn't use Tiffin behaves as before."""

import warnings
from collections.abc import Callable
from typing import Any

from celery import signals
from celery.app.amqp import AMQP
from celery.app.control import Control
from celery.events.dispatcher import EventDispatcher
from kombu.transport import TRANSPORT_ALIASES

from . import retries, revoking, support
from .errors import Unsupported
from .outcomes import on_task_received
from .rollout import rollouts
from .transport import DRIVER, is_tiffin
from .worker import TiffinStep

_celerys_sender = AMQP._create_task_sender
_celerys_broadcast = Control.broadcast


def install() -> None:
    TRANSPORT_ALIASES["tiffin"] = TRANSPORT_ALIASES["tiffins"] = "tiffin_celery.transport:Transport"
    # Every worker sends heartbeat events unless its transport is listed here.
    EventDispatcher.DISABLED_TRANSPORTS.add(DRIVER)
    AMQP._create_task_sender = _create_task_sender
    Control.broadcast = _broadcast
    signals.worker_init.connect(_on_worker_init)
    signals.task_received.connect(on_task_received)
    signals.task_retry.connect(retries.on_task_retry)


def _create_task_sender(amqp: Any) -> Callable[..., Any]:
    """Unlike ``Task.apply_async``, this sees every publish."""
    app, send = amqp.app, _celerys_sender(amqp)

    def send_task_message(producer: Any, name: str, message: Any, **options: Any) -> Any:
        if is_tiffin(producer.connection):
            options.update(queue=_checked(app, producer, name, options), exchange=None, exchange_type="direct")
        elif rollout := rollouts.get(app):
            producer = rollout.choose(app, producer, name, message, options)
        return send(producer, name, message, **options)

    return send_task_message


def _checked(app: Any, producer: Any, name: str, options: dict[str, Any]) -> Any:
    try:
        if app.conf.task_send_sent_event:
            raise Unsupported("Tiffin carries no events, so task_send_sent_event must be off")
        if app.conf.broker_use_ssl and not producer.connection.transport.endpoint.secure:
            raise Unsupported("broker_use_ssl needs a tiffins:// URL")
        queue = support.destination(app, name, options)
    except Unsupported as reason:
        raise Unsupported(f"{name} can't be sent: {reason}") from None
    if unknown := support.unlisted(options):
        warnings.warn(f"{name}: the option {', '.join(unknown)} means nothing to Tiffin", stacklevel=2)
    return queue


def _broadcast(control: Any, command: str, arguments: dict[str, Any] | None = None, *more: Any, **options: Any) -> Any:
    app = control.app
    connection = options.get("connection") or app.connection_for_write()
    if not is_tiffin(connection):
        replies = _celerys_broadcast(control, command, arguments, *more, **options)
        if (rollout := rollouts.get(app)) and command == "revoke":
            revoking.revoke_too(app, rollout, arguments or options)
        elif rollout and rollout.flags.rules.highest and command != "hello":
            warnings.warn(f"the command {command!r} doesn't reach the workers on Tiffin", stacklevel=2)
        return replies
    if command != "revoke":
        raise Unsupported(f"Tiffin has no broadcast, which the command {command!r} needs")
    return revoking.revoke(app, connection.transport.endpoint, arguments or options)


def _on_worker_init(sender: Any, **ignored: object) -> None:
    app = sender.app
    app.steps["consumer"].add(TiffinStep)
    if app in rollouts and is_tiffin(app.connection_for_write()) and app.conf.get("broker_url"):
        # `celery -b` names the broker to consume from. What its tasks publish must still follow the routing.
        app.conf.broker_write_url = app.conf.get("broker_url")
