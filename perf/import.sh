#!/usr/bin/env bash
# Imports ROWS new customers in batches of 500 under one job, and shows that memory stays level.
# The node is `tiffin dev`, broker included, and the command gets a heap of 48 MB.
# Usage: perf/import.sh [ROWS=5000000] [SECONDS=3600]. It needs curl, jcmd, and about 2.5 GB of disk at full size.
set -euo pipefail

rows=${1:-5000000}
seconds=${2:-3600}
if [[ ! $rows =~ ^[1-9][0-9]{4,7}$ || ! $seconds =~ ^[1-9][0-9]{0,4}$ ]]; then
  echo "usage: $0 [ROWS, from 10000] [SECONDS]" >&2
  exit 2
fi

cd "$(dirname "$0")/.."
./tiffin --version >/dev/null
work=$(mktemp -d target/import.XXXXXX)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT

fail() { echo "$1" >&2; exit 1; }
call() { curl --silent --show-error --fail --noproxy '*' --max-time 30 "$@"; }
live_heap_mb() { jcmd "$1" GC.class_histogram | awk '$1 == "Total" { print int($3 / 1048576) }'; }
resident_mb() { echo $(($(ps -o rss= -p "$1") / 1024)); }

awk -v rows="$rows" 'BEGIN {
  for (i = 1; i <= rows; i++)
    printf "{\"customer_id\":\"c%d\",\"diet\":\"vegetarian\",\"postcode\":\"%05d\",\"orders\":%d}\n", i, i % 99991, i % 97
}' | gzip -1 >"$work/export.ndjson.gz"

./tiffin dev --data "$work/node" --port 0 --kafka-port 0 >"$work/node.log" 2>&1 &
node=$!
SECONDS=0
until url=$(grep -oP 'is ready at \K\S+' "$work/node.log"); do
  ((SECONDS < 120)) && kill -0 $node || fail "the node did not start: $(cat "$work/node.log")"
  sleep 0.5
done
call -X PUT "$url/v1/settings/imports" -d '{"rows_per_second": null}' >/dev/null
call -X PUT "$url/v1/namespaces/prefs" >/dev/null -d '{"owner": "perf", "schema": {"type": "object",
  "properties": {"diet": {"type": "string"}, "postcode": {"type": "string"}, "orders": {"type": "integer"}}}}'

SECONDS=0
JAVA_OPTS=-Xmx48m ./tiffin import "$work/export.ndjson.gz" --namespace prefs --job daily --batch-size 500 \
  --rejects "$work/rejects" --url "$url" 2>"$work/import.log" &
command=$!

heaps=()
next=$((rows / 10))
printf '%8s %10s %13s %12s\n' seconds written 'live heap MB' 'resident MB'
while kill -0 $command 2>/dev/null; do
  ((SECONDS < seconds)) || fail "not done after $seconds s"
  written=$(call "$url/v1/imports/daily" 2>/dev/null | grep -oP '"written":\K\d+' || echo 0)
  if ((written >= next && written < rows)); then
    heaps+=("$(live_heap_mb $node)")
    printf '%8d %10d %13d %12d\n' $SECONDS "$written" "${heaps[-1]}" "$(resident_mb $node)"
    next=$((written + rows / 10))
  fi
  sleep 0.5
done
wait $command || fail "$(tail "$work/import.log")"
echo "$rows rows in $SECONDS s"

((${#heaps[@]} >= 3)) || fail "too few samples to judge the memory; import more rows"
highest=$(printf '%s\n' "${heaps[@]}" | sort -n | tail -1)
((highest <= heaps[0] + 32)) || fail "the live heap grew from ${heaps[0]} to $highest MB"
echo "The live heap is level: ${heaps[0]} MB at the first sample, and at most $highest MB."
