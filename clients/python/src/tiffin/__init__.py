"""Tiffin's client: submit tasks, work them, wait for their results, and read and write customers' metadata.

The names here are the supported API. The modules below them may change.
"""

from .async_client import AsyncClient
from .batches import BatchStatus
from .client import Client
from .delivery import Delivery
from .errors import Disconnected, TiffinError
from .finding import WaitingTask
from .metadata import Customer, Document, HistoryEntry, Written
from .outcomes import Fail, Release, Retry
from .parents import BatchParent, DeadParent, DoneParent, Parent
from .task_fields import Callback, Debounce, NextTask, Priority, Task
from .tasks import TaskAddress, TaskFailed, TaskStatus

__all__ = [
    "AsyncClient",
    "BatchParent",
    "BatchStatus",
    "Callback",
    "Client",
    "Customer",
    "DeadParent",
    "Debounce",
    "Delivery",
    "Disconnected",
    "Document",
    "DoneParent",
    "Fail",
    "HistoryEntry",
    "NextTask",
    "Parent",
    "Priority",
    "Release",
    "Retry",
    "Task",
    "TaskAddress",
    "TaskFailed",
    "TaskStatus",
    "TiffinError",
    "WaitingTask",
    "Written",
]
