"""Prints the rows of the Parquet file that the argument names, as JSON, if pyarrow and DuckDB agree on them."""

import json
import sys

import duckdb
import pyarrow.parquet as pq

if __name__ == "__main__":
    table = pq.read_table(sys.argv[1], page_checksum_verification=True)
    table.validate(full=True)
    rows = [tuple(row.values()) for row in table.to_pylist()]
    relation = duckdb.read_parquet(sys.argv[1])
    assert relation.columns == table.column_names == ["customer_id", "data", "updated_at"]
    assert relation.fetchall() == rows
    print(json.dumps({"row_groups": pq.read_metadata(sys.argv[1]).num_row_groups, "rows": rows}))
