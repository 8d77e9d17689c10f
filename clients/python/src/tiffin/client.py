from collections.abc import Callable
from decimal import Decimal

from .bridge import DEADLINE
from .caller import Caller
from .endpoint import Endpoint, Token
from .handler_runner import Handlers
from .metadata import AsyncMetadata, Metadata
from .tasks import TaskCalls
from .times import Duration
from .waiting import Blocking, ThreadWaiter, blocking, blocking_iterator
from .worker import DRAIN_TIMEOUT, MAX_RUNTIME, StopSignal, Worker, WorkerLimits


class Client(Blocking[TaskCalls]):
    """Tiffin's tasks and metadata. Safe on any thread and across forks; it connects when it must.

    ``token`` is a bearer token, or a function that returns the current one without blocking. Without it,
    ``TIFFIN_TOKEN`` is sent, whatever the URL. ``timeout`` is the longest that a call may take, including its wait for
    a connection. ``parse_float`` reads each number that is not an integer.
    """

    def __init__(
        self,
        url: str,
        *,
        token: Token | None = None,
        timeout: Duration = DEADLINE,
        ca_cert: str | None = None,
        parse_float: Callable[[str], object] = Decimal,
    ) -> None:
        self._caller = Caller(Endpoint.parse(url, token, ca_cert, parse_float), timeout, ThreadWaiter())
        super().__init__(TaskCalls(self._caller))
        self.metadata = Metadata(AsyncMetadata(self._caller))

    submit = blocking(TaskCalls.submit)
    status = blocking(TaskCalls.status)
    wait = blocking(TaskCalls.wait)
    result = blocking(TaskCalls.result)
    cancel = blocking(TaskCalls.cancel)
    run_now = blocking(TaskCalls.run_now)
    find = blocking_iterator(TaskCalls.find)
    open_batch = blocking(TaskCalls.open_batch)
    close_batch = blocking(TaskCalls.close_batch)
    batch_status = blocking(TaskCalls.batch_status)
    abandon_batch = blocking(TaskCalls.abandon_batch)

    def work(
        self,
        queue: str,
        handlers: Handlers,
        *,
        concurrency: int = 1,
        prefetch: int = 0,
        stop: StopSignal | None = None,
        drain_timeout: Duration = DRAIN_TIMEOUT,
        max_runtime: Duration = MAX_RUNTIME,
    ) -> None:
        """Runs the queue's tasks on ``concurrency`` threads until ``stop`` is set, and then lets them finish.

        A handler returns its task's result, or raises ``Retry``, ``Fail`` or ``Release``. Any other exception is a
        retry. The worker reconnects by itself, and raises only if Tiffin refuses it before it has ever attached.
        """
        limits = WorkerLimits.of(concurrency, prefetch, drain_timeout, max_runtime)
        Worker(self._caller.endpoint, self._caller.timeout, queue, handlers, limits, stop).run()

    def close(self) -> None:
        """Calls that are still open fail, and so do later ones."""
        self._caller.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
