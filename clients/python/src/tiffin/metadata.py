from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from .caller import Caller
from .exact_json import Json
from .times import Duration, parse_instant
from .waiting import Blocking, blocking, blocking_iterator

#: The version that the document must have. 0 means that it must be absent, and ``"*"`` that it must exist.
Version = int | Literal["*"]


@dataclass(frozen=True)
class Document:
    data: Any
    version: int
    updated_at: datetime


@dataclass(frozen=True)
class Customer:
    """A customer's documents, by namespace. ``source`` says where the node read them."""

    customer_id: str
    namespaces: Mapping[str, Document]
    source: str


@dataclass(frozen=True)
class Written:
    version: int
    updated_at: datetime


@dataclass(frozen=True)
class HistoryEntry:
    """One version. If it is ``deleted``, ``data`` is None. ``by`` is None if an older release wrote it."""

    version: int
    updated_at: datetime
    by: str | None
    job: str | None
    deleted: bool
    data: Any


class AsyncMetadata:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    async def read(
        self,
        customer_id: str,
        namespaces: Iterable[str] | None = None,
        *,
        consistent: bool = False,
        timeout: Duration | None = None,
    ) -> Customer:
        """An unknown customer has no namespaces. A ``consistent`` read comes from the store, or fails."""
        body = {"customer_id": customer_id, **_selection(namespaces, consistent)}
        return _customer(await self._caller.call("tiffin.metadata.read", body, repeatable=True, timeout=timeout))

    async def lookup(
        self,
        customer_ids: Iterable[str],
        namespaces: Iterable[str] | None = None,
        *,
        consistent: bool = False,
        timeout: Duration | None = None,
    ) -> list[Customer]:
        """Reads many customers, in the order of their ids."""
        body = {"customer_ids": _texts("customer_ids", customer_ids), **_selection(namespaces, consistent)}
        reply = await self._caller.call("tiffin.metadata.lookup", body, repeatable=True, timeout=timeout)
        return [_customer(item) for item in reply["items"]]

    async def history(self, customer_id: str, namespace: str) -> AsyncIterator[HistoryEntry]:
        """The present version and those that are kept, newest first. It asks for each page as it is needed."""
        body = {"customer_id": customer_id, "namespace": namespace}
        while True:
            page = await self._caller.call("tiffin.metadata.history", body, repeatable=True)
            for item in page["items"]:
                yield _history_entry(item)
            if not page["next"]:
                return
            body["cursor"] = page["next"]

    async def put(
        self,
        customer_id: str,
        namespace: str,
        data: object,
        *,
        if_version: Version | None = None,
        idempotency_key: str | None = None,
    ) -> Written:
        """Replaces the document."""
        return await self._write(customer_id, namespace, {"op": "put", "data": data}, if_version, idempotency_key)

    async def patch(
        self,
        customer_id: str,
        namespace: str,
        changes: object,
        *,
        if_version: Version | None = None,
        idempotency_key: str | None = None,
    ) -> Written:
        """Applies a JSON Merge Patch, in which ``None`` removes a field."""
        return await self._write(customer_id, namespace, {"op": "patch", "data": changes}, if_version, idempotency_key)

    async def json_patch(
        self,
        customer_id: str,
        namespace: str,
        operations: Sequence[Mapping[str, object]],
        *,
        if_version: Version | None = None,
        idempotency_key: str | None = None,
    ) -> Written:
        """Applies all the operations of a JSON Patch (RFC 6902), or none. A failed ``test`` is a 409."""
        edit = {"op": "json_patch", "data": operations}
        return await self._write(customer_id, namespace, edit, if_version, idempotency_key)

    async def increment(
        self,
        customer_id: str,
        namespace: str,
        amounts: Mapping[str, int | float | Decimal],
        *,
        if_version: Version | None = None,
        idempotency_key: str | None = None,
    ) -> Written:
        """Adds each amount, exactly, to the number at its JSON Pointer."""
        edit = {"op": "increment", "data": dict(amounts)}
        return await self._write(customer_id, namespace, edit, if_version, idempotency_key)

    async def add(
        self,
        customer_id: str,
        namespace: str,
        values: Mapping[str, Sequence[object]],
        *,
        if_version: Version | None = None,
        idempotency_key: str | None = None,
    ) -> Written:
        """Appends, to the list at each JSON Pointer, the values that it lacks. An absent list is empty."""
        edit = {"op": "add", "data": dict(values)}
        return await self._write(customer_id, namespace, edit, if_version, idempotency_key)

    async def remove(
        self,
        customer_id: str,
        namespace: str,
        values: Mapping[str, Sequence[object]],
        *,
        if_version: Version | None = None,
        idempotency_key: str | None = None,
    ) -> Written:
        """Removes the values from the list at each JSON Pointer. An absent list is empty."""
        edit = {"op": "remove", "data": dict(values)}
        return await self._write(customer_id, namespace, edit, if_version, idempotency_key)

    async def delete(
        self, customer_id: str, namespace: str, *, if_version: Version | None = None, idempotency_key: str | None = None
    ) -> Written:
        """Succeeds even if there is no document."""
        return await self._write(customer_id, namespace, {"op": "delete"}, if_version, idempotency_key)

    async def erase(self, customer_id: str) -> None:
        """Once this returns, no node serves any of the customer's documents."""
        await self._caller.call("tiffin.metadata.erase", {"customer_id": customer_id}, repeatable=True)

    async def _write(
        self, customer_id: str, namespace: str, edit: Json, if_version: Version | None, key: str | None
    ) -> Written:
        body = {"customer_id": customer_id, "namespace": namespace, "if_match": if_version, "idempotency_key": key}
        reply = await self._caller.call("tiffin.metadata.write", body | edit, repeatable=key is not None)
        return Written(reply["version"], parse_instant(reply["updated_at"]))


class Metadata(Blocking[AsyncMetadata]):
    read = blocking(AsyncMetadata.read)
    lookup = blocking(AsyncMetadata.lookup)
    history = blocking_iterator(AsyncMetadata.history)
    put = blocking(AsyncMetadata.put)
    patch = blocking(AsyncMetadata.patch)
    json_patch = blocking(AsyncMetadata.json_patch)
    increment = blocking(AsyncMetadata.increment)
    add = blocking(AsyncMetadata.add)
    remove = blocking(AsyncMetadata.remove)
    delete = blocking(AsyncMetadata.delete)
    erase = blocking(AsyncMetadata.erase)


def _selection(namespaces: Iterable[str] | None, consistent: bool) -> Json:
    return {"namespaces": None if namespaces is None else _texts("namespaces", namespaces), "consistent": consistent}


def _texts(name: str, values: Iterable[str]) -> list[str]:
    if isinstance(values, str):
        raise TypeError(f"{name} is a list, so write [{values!r}]")
    return list(values)


def _history_entry(item: Json) -> HistoryEntry:
    return HistoryEntry(
        version=item["version"],
        updated_at=parse_instant(item["updated_at"]),
        by=item["by"],
        job=item.get("job"),
        deleted="data" not in item,
        data=item.get("data"),
    )


def _customer(reply: Json) -> Customer:
    documents = {
        namespace: Document(document["data"], document["version"], parse_instant(document["updated_at"]))
        for namespace, document in reply["namespaces"].items()
    }
    return Customer(reply["customer_id"], documents, reply["source"])
