# What the tests and the benchmark run on. clients/python/tools installs it.
channels: [conda-forge]
dependencies:
  - python=3.12
  - celery=5.6.3
  - websocket-client=1.9.2
  - rabbitmq-server=4.2.5
  - hatchling=1.32.4
  - mypy=1.20.0
  - pip
  - psutil=7.2.2
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - ruff=0.16.9
  - sqlalchemy=2.1.4
