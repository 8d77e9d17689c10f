from typing import Any

from billiard.einfo import ExceptionInfo, ExceptionWithTraceback
from celery.concurrency import prefork
from celery.exceptions import Ignore, Reject, Retry, Terminated, TimeLimitExceeded, WorkerLostError
from celery.worker import state

from .envelope import TaskMessage
from .intake import Intake


class Outcomes:
    """Follows one request, since Celery's acknowledgement is the same for a success and a failure.

    It wraps the request's own methods, so a task's custom ``Request`` class keeps working. Tiffin is told last, so
    that a task is never finished before its result is stored.
    """

    def __init__(self, request: Any) -> None:
        self._request = request
        self._message: TaskMessage = request.message
        self._intake: Intake = self._message.channel.intake
        self._late: bool = request.task.acks_late
        self._reported_start = False
        self._message.followed = True
        request.request_dict["eta"] = self._message.eta
        if self._late and request.task.reject_on_worker_lost is None:
            # Celery leaves this off for fear of an endless loop, which max_attempts rules out.
            request.task.reject_on_worker_lost = True
        # If the pool doesn't start it, it must time out. A rate limit, though, may rightly hold it for long.
        self._intake.inbox.keep(self._message.delivery, bool(request.task.rate_limit))

        self._execute, request.execute_using_pool = request.execute_using_pool, self.execute_using_pool
        self._on_accepted, request.on_accepted = request.on_accepted, self.on_accepted
        self._on_success, request.on_success = request.on_success, self.on_success
        self._on_failure, request.on_failure = request.on_failure, self.on_failure
        self._revoked, request.revoked = request.revoked, self.revoked

    def revoked(self) -> bool:
        """Celery asks just before it runs a task."""
        if self._message.delivery.stopped:
            state.task_ready(self._request)
            self._intake.inbox.settle(self._message.delivery, "release")
            return True
        if self._revoked():
            self._message.expire()
            return True
        return False

    def execute_using_pool(self, pool: Any, **options: Any) -> Any:
        job = self._execute(pool, **options)
        if isinstance(pool, prefork.TaskPool):
            # The loop's next turn writes it to a child, which starts it before the worker hears that it was accepted.
            self._report_start()
        return job

    def on_accepted(self, *arguments: Any, **options: Any) -> None:
        self._intake.inbox.keep(self._message.delivery)
        self._report_start()
        self._on_accepted(*arguments, **options)

    def on_success(self, report: Any, **options: Any) -> None:
        if isinstance(report, ExceptionInfo):
            # This is how the solo and threads pools report a task that called sys.exit().
            return self.on_failure(report)
        try:
            self._on_success(report, **options)
        finally:
            if not report[0]:
                self._end("done")

    def on_failure(self, info: Any, *arguments: Any, **options: Any) -> None:
        try:
            self._on_failure(info, *arguments, **options)
        finally:
            cause = info.exception.exc if isinstance(info.exception, ExceptionWithTraceback) else info.exception
            task = self._request.task
            error = f"{cause!r}\n{str(info.traceback)[-3000:]}"
            if isinstance(cause, Retry | Ignore):
                # A retry is a new message, which has been published by now.
                self._end("done")
            elif not self._late:
                self._end("fail", error)
            elif isinstance(cause, Reject) and cause.requeue:
                self._end("release", delay="1s")
            elif isinstance(cause, Terminated):
                self._end("release")
            elif (isinstance(cause, WorkerLostError) and task.reject_on_worker_lost) or (
                isinstance(cause, TimeLimitExceeded) and not task.acks_on_failure_or_timeout
            ):
                self._end("retry", error)
            else:
                self._end("fail", error)

    def _report_start(self) -> None:
        if not (self._late or self._reported_start):
            self._reported_start = True
            self._intake.inbox.settle(self._message.delivery, "started")

    def _end(self, outcome: str, error: str | None = None, **more: object) -> None:
        self._intake.inbox.settle(self._message.delivery, outcome, error, **more)
        self._intake.wake()
        # These make a cycle, which would keep the body until the collector ran.
        for name in ("execute_using_pool", "on_accepted", "on_success", "on_failure", "revoked"):
            vars(self._request).pop(name, None)


def on_task_received(request: Any, **ignored: object) -> None:
    if isinstance(request.message, TaskMessage):
        Outcomes(request)
