#!/usr/bin/env bash
# Times a built `./tiffin dev` from launch until it says that it is ready, and reads its resident memory then.
# Each round is a first start on an empty folder, and a restart after kill -9 with a namespace and a queue. Linux only.
set -euo pipefail
cd "$(dirname "$0")/.."
rounds=${1:-3}
./tiffin --version >/dev/null
work=$(mktemp -d)
pid=
trap '[[ -z $pid ]] || kill -9 "$pid"; rm -rf "$work"' EXIT

measure() {
  local start=${EPOCHREALTIME/[.,]/} url=
  : >"$work/out"
  ./tiffin dev --data "$2" --port 0 --kafka-port 0 >"$work/out" &
  pid=$!
  while [[ -z $url ]]; do
    kill -0 "$pid"
    ((${EPOCHREALTIME/[.,]/} - start < 60000000)) || { echo "not ready after 60 s" >&2; exit 1; }
    sleep 0.05
    url=$(sed -n 's/^Tiffin is ready at //p' "$work/out")
  done
  local ms=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
  printf '%-22s %5d ms %5d MB\n' "$1" "$ms" "$(awk '/VmHWM/ {print int($2 * 1024 / 1e6)}' "/proc/$pid/status")"

  local call=(curl --noproxy '*' --silent --show-error --fail --max-time 10 --output /dev/null)
  "${call[@]}" -X PUT "$url/v1/namespaces/prefs" -d '{"owner": "growth", "schema": {}}'
  "${call[@]}" -X PUT "$url/v1/customers/42/metadata/prefs" -d '{"diet": "vegan"}'
  "${call[@]}" -X PUT "$url/v1/queues/orders" -d '{"owner": "growth"}'
  "${call[@]}" "$url/v1/queues/orders/tasks" -d '{"name": "cook"}'
  kill -9 "$pid"
  wait "$pid" 2>/dev/null || true
  pid=
}

for ((round = 1; round <= rounds; round++)); do
  measure "first start" "$work/$round"
  measure "restart after kill -9" "$work/$round"
done
