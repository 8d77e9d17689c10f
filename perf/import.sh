#!/usr/bin/env bash
# Loads ROWS customers, spoils them with a bad snapshot and undoes it, while a reader keeps reading. It fails unless memory
# stays level, every read is answered, and the namespace then equals the first export.
# The node is `tiffin dev`, broker included, and the command gets a heap of 48 MB.
# Usage: perf/import.sh [ROWS=5000000] [SECONDS=3600]. It needs curl, jcmd, and about 5 GB of disk at full size.
set -euo pipefail

rows=${1:-5000000}
seconds=${2:-3600}
if [[ ! $rows =~ ^[1-9][0-9]{1,5}000$ || ! $seconds =~ ^[1-9][0-9]{0,4}$ ]]; then
  echo "usage: $0 [ROWS, in thousands from 10000] [SECONDS]" >&2
  exit 2
fi

cd "$(dirname "$0")/.."
./tiffin --version >/dev/null
work=$(mktemp -d target/import.XXXXXX)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$work"' EXIT

fail() { echo "$1" >&2; exit 1; }
call() { curl --silent --show-error --fail --noproxy '*' --max-time 30 "$@"; }
live_heap_mb() { jcmd "$node" GC.class_histogram | awk '$1 == "Total" { print int($3 / 1048576) }'; }

# The command reads its file through before it sends a row, and the heap of an idle node is no baseline.
is_under_way() { (($(call "$url/v1/imports/good" 2>/dev/null | grep -oP '"written":\K\d+' || echo 0) >= rows / 10)); }

# write_export LAST EVERY: customers 1 to LAST, of whom one in EVERY has no diet.
write_export() {
  awk -v last="$1" -v every="$2" 'BEGIN {
    for (i = 1; i <= last; i++)
      printf "{\"customer_id\":\"c%d\",%s\"postcode\":\"%05d\",\"orders\":%d}\n", i, i % every ? "\"diet\":\"vegetarian\"," : "", i % 99991, i % 97
  }' | gzip -1
}

# step NAME STATUS ARGUMENTS...: runs the command, which must exit with that status, and samples the node's heap meanwhile.
step() {
  local name=$1 wanted=$2 began=$SECONDS highest=0 sampled=$SECONDS status=0 heap command
  JAVA_OPTS=-Xmx48m ./tiffin "${@:3}" --url "$url" --json >"$work/$name.json" 2>"$work/$name.log" &
  command=$!
  while kill -0 $command 2>/dev/null; do
    ((SECONDS < seconds)) || fail "not done after $seconds s"
    if ((SECONDS - sampled >= 2 + rows / 400000)) && is_under_way; then
      heap=$(live_heap_mb)
      heaps+=("$heap")
      highest=$((heap > highest ? heap : highest))
      sampled=$SECONDS
    fi
    sleep 0.5
  done
  wait $command || status=$?
  ((status == wanted)) || fail "$name exited with $status: $(tail "$work/$name.log")"
  printf '%-8s %6d s, live heap at most %d MB\n' "$name" $((SECONDS - began)) "$highest"
}

expect() { tr -d ' \n' <"$work/$1.json" | grep -qE "\"$2\":$3[,}]" || fail "$1 did not end with $2 = $3: $(cat "$work/$1.json")"; }

kept=$((rows * 85 / 100))
write_export "$rows" $((rows + 1)) >"$work/good.ndjson.gz"
write_export $kept 10 >"$work/bad.ndjson.gz"

# The cache is small, so that it does not hide the heap that the import takes.
TIFFIN_METADATA_CACHE_SIZE=4MiB TIFFIN_METADATA_LIST_RATE=64MiB ./tiffin dev --data "$work/node" --port 0 --kafka-port 0 >"$work/node.log" 2>&1 &
node=$!
SECONDS=0
until url=$(grep -oP 'is ready at \K\S+' "$work/node.log"); do
  ((SECONDS < 120)) && kill -0 $node || fail "the node did not start: $(cat "$work/node.log")"
  sleep 0.5
done
call -X PUT "$url/v1/settings/imports" -d '{"rows_per_second": null}' >/dev/null
call -X PUT "$url/v1/namespaces/prefs" >/dev/null -d '{"owner": "perf", "schema": {"type": "object",
  "properties": {"diet": {"type": "string"}, "postcode": {"type": "string"}, "orders": {"type": "integer"}}}}'

# A hundred reads a second, each of another customer, so that none comes from the cache.
stride=$((rows / 1000))
for ((first = 1; SECONDS < seconds; first++)); do
  curl --silent --noproxy '*' --max-time 30 --rate 100/s --write-out '%{stderr}%{http_code} %{time_total}\n' \
    "$url/v1/customers/c[$((first % stride + 1))-$rows:$stride]/metadata" >/dev/null || true
done 2>"$work/reads" &

heaps=()
step load 0 import "$work/good.ndjson.gz" --namespace prefs --job good --as-of 2026-01-01T00:00:00Z --batch-size 500
step spoil 1 import "$work/bad.ndjson.gz" --namespace prefs --job bad --as-of 2026-01-02T00:00:00Z --mode snapshot
expect spoil state '"held"'
step approve 0 imports approve bad
expect approve deleted $((rows - kept))
step undo 0 imports undo bad
expect undo restored $((rows - kept + kept / 10))
step compare 0 import "$work/good.ndjson.gz" --namespace prefs --as-of 2026-01-01T12:00:00Z --mode snapshot --dry-run
expect compare unchanged "$rows"
expect compare deleted 0

sort -k2 -n "$work/reads" | awk '{ time[NR] = $2; if ($1 != 200) failed++ }
  END { printf "%d reads, %d failed, p50 %.1f ms, p99 %.1f ms\n", NR, failed, 1000 * time[int(NR / 2)], 1000 * time[int(NR * 0.99)]; exit failed > 0 }' ||
  fail "some reads failed: $(cut -d' ' -f1 "$work/reads" | sort | uniq -c)"
((${#heaps[@]} >= 3)) || fail "too few samples to judge the memory; import more rows"
highest=$(printf '%s\n' "${heaps[@]}" | sort -n | tail -1)
((highest <= heaps[0] + 32)) || fail "the live heap grew from ${heaps[0]} to $highest MB"
echo "The live heap is level: ${heaps[0]} MB at the first sample, and at most $highest MB."
