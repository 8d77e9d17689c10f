#!/usr/bin/env bash
# One Celery application on RabbitMQ and on Tiffin. docs/performance.md has the method, and --help the options.
set -euo pipefail
cd "$(dirname "$0")/.."

bin=$(clients/python/tools)
./tiffin --version >/dev/null
PYTHONPATH=$PWD/perf/celery:$PWD/clients/python/src:$PWD/clients/python/tests exec "$bin/python" perf/celery/compare.py "$@"
