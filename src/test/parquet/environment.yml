# The programs whose exports the import's tests read. The tests install them into .tools/parquet.
channels: [conda-forge]
dependencies:
  - python=3.12
  - pandas=3.0
  - pyarrow=25.0
  - python-duckdb=1.5
