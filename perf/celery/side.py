from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep

from servers import eventually
from workload import ENTRY

RATE = 100


@dataclass
class Side:
    """A way to submit numbered tasks, each call waiting for the broker, and the journal that its worker writes."""

    journal: Path
    submit: Callable[[range], object]
    batch: int = 1
    calls_at_once: int = 1

    def rate(self, count: int) -> dict[str, float]:
        batches = [range(first, min(count, first + self.batch)) for first in range(0, count, self.batch)]

        def publish(lane: int) -> None:
            for batch in batches[lane :: self.calls_at_once]:
                self.submit(batch)

        began = monotonic()
        with ThreadPoolExecutor(self.calls_at_once) as threads:
            list(threads.map(publish, range(self.calls_at_once)))
        return {"Tasks a second": count / (max(self._starts(count)) - began)}

    def latency(self, seconds: float) -> dict[str, float]:
        """Each task is timed from when it was due to be sent, so a slow call can't hide the ones behind it."""
        began = monotonic() + 0.05
        due = [began + number / RATE for number in range(int(seconds * RATE))]
        for number, time in enumerate(due):
            sleep(max(0.0, time - monotonic()))
            self.submit(range(number, number + 1))
        waits = sorted(1000 * (start - time) for start, time in zip(self._starts(len(due)), due, strict=True))
        return {f"Submit to start, p{rank}, ms": waits[(len(waits) * rank - 1) // 100] for rank in (50, 99)}

    def _starts(self, count: int) -> list[float]:
        eventually(lambda: self.journal.stat().st_size >= count * ENTRY.size)
        # A repeat would come a little later.
        sleep(0.2)
        entries = sorted(ENTRY.iter_unpack(self.journal.read_bytes()))
        if [number for number, _ in entries] != list(range(count)):
            raise SystemExit(f"{self.journal.name}: the tasks did not each run once")
        self.journal.write_bytes(b"")
        return [start for _, start in entries]
