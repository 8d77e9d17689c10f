"""Writes the files of ParquetExportsIT into the folder that the argument names, with pyarrow, pandas and DuckDB."""

import os
import sys
import uuid
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq


def write(name: str, columns: dict[str, Any], **options: Any) -> None:
    pq.write_table(pa.table(columns), f"{name}.parquet", **options)


def value_and_null(value: Any, kind: Any) -> Any:
    return pa.array([value, None], kind)


def scalars() -> None:
    nanos = 1_769_851_800_123_456_789
    write(
        "numbers",
        {
            "customer_id": pa.array([2**63 - 1, 2]),
            "i8": value_and_null(-128, pa.int8()),
            "u32": value_and_null(2**32 - 1, pa.uint32()),
            "u64": value_and_null(2**64 - 1, pa.uint64()),
            "f16": value_and_null(1.5, pa.float32()).cast(pa.float16()),
            "f32": value_and_null(0.1, pa.float32()),
            "f32_whole": value_and_null(123456792.0, pa.float32()),
            "f64": value_and_null(12345678.9, pa.float64()),
            "huge": value_and_null(2e23, pa.float64()),
            "price": value_and_null(Decimal("-19.90"), pa.decimal128(9, 2)),
            "zero": value_and_null(Decimal(0), pa.decimal128(38, 9)),
            "wide": value_and_null(Decimal("1" * 40 + ".05"), pa.decimal256(42, 2)),
        },
    )
    write(
        "times",
        {
            "customer_id": ["a", "b"],
            "day": value_and_null(date(1969, 12, 31), pa.date32()),
            "clock": value_and_null(time(9, 30), pa.time32("ms")),
            "ms": value_and_null(-1, pa.timestamp("ms", "UTC")),
            "us": value_and_null(nanos // 1000, pa.timestamp("us", "Asia/Kolkata")),
            "ns": value_and_null(nanos, pa.timestamp("ns", "UTC")),
            "local": value_and_null(datetime(2026, 1, 31, 9, 30), pa.timestamp("us")),
        },
    )
    int96 = {"customer_id": ["a"], "seen": pa.array([nanos], pa.timestamp("ns", "UTC"))}
    write("int96", int96, use_deprecated_int96_timestamps=True)
    write(
        "texts",
        {
            "customer_id": ["007", "b"],
            "name": value_and_null("Zoë \\\\n 🍛", pa.large_string()),
            "diet": value_and_null("vegan", pa.string()).dictionary_encode(),
            "photo": value_and_null(b"\xff\x00", pa.binary()),
            "key": value_and_null(uuid.UUID(int=1).bytes, pa.uuid()),
            "extra": value_and_null('{"a": 1.50}', pa.json_()),
            "nothing": pa.nulls(2),
        },
    )


def whole_decimals() -> None:
    """Snowflake's integers have a scale of 0, and BigQuery's NUMERIC has one of 9."""
    for scale in [0, 1, 9]:
        orders = pa.array([Decimal(2**53 + 1), Decimal(-(10**25) - 1), Decimal(3)], pa.decimal128(38, scale))
        write(f"scale-{scale}", {"customer_id": ["a", "b", "c"], "orders": orders})


def nested() -> None:
    item = pa.struct([("sku", pa.string()), ("sizes", pa.list_(pa.int32()))])
    write(
        "nested",
        {
            "customer_id": ["a", "b", "c"],
            "tags": [["x", None], [], None],
            "grid": [[[1], [], None], None, None],
            "items": pa.array([[{"sku": "s", "sizes": [1, 2]}, {}], None, None], pa.list_(item)),
            "home": [{"floor": 3}, {"floor": None}, None],
            "stars": pa.array([[(7, 5), (8, None)], [], None], pa.map_(pa.int32(), pa.int32())),
        },
    )


def layouts() -> None:
    """The same 3,000 rows, over many pages and row groups."""
    rows = range(3000)
    columns = {
        "customer_id": [f"c{n}" for n in rows],
        "n": [n if n % 7 else None for n in rows],
        "tags": [["t"] * (n % 3) for n in rows],
        "never": pa.array([None] * len(rows), pa.string()),
    }
    small = {"row_group_size": 1100, "data_page_size": 256, "write_batch_size": 100}
    for codec in ["none", "snappy", "gzip", "zstd", "lz4", "brotli"]:
        write(f"pyarrow-{codec}", columns, compression=codec, **small)
        write(f"pyarrow-{codec}-v2", columns, compression=codec, data_page_version="2.0", **small)
    encodings = {"customer_id": "DELTA_BYTE_ARRAY", "n": "DELTA_BINARY_PACKED"}
    write("pyarrow-delta", columns, use_dictionary=False, column_encoding=encodings, **small)
    write("pyarrow-checksums", columns, compression="none", write_page_checksum=True, write_page_index=True)
    table = duckdb.from_arrow(pa.table(columns))
    for codec in ["uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli"]:
        table.query("t", f"COPY t TO 'duckdb-{codec}.parquet' (COMPRESSION {codec})")
    table.query("t", "COPY t TO 'duckdb-v2.parquet' (PARQUET_VERSION v2)")


def duckdb_types() -> None:
    duckdb.sql("""
        COPY (SELECT 42::DECIMAL(38, 0) AS "CUSTOMER_ID", 1.5::DECIMAL(4, 2) AS d4, 1.5::DECIMAL(18, 3) AS d18,
            TIMESTAMPTZ '2026-01-31 09:30:00.5+05:30' AS seen, TIMESTAMP_NS '2026-01-31 09:30:00.000000001' AS ns,
            TIME '09:30:00.25' AS clock, INTERVAL '14 months 3 days 04:05:06' AS wait, 'hot'::ENUM('hot') AS spice,
            UUID '00000000-0000-0000-0000-000000000001' AS key, '[1, {"a": null}]'::JSON AS extra,
            {'floor': 3, 'tags': ['a']} AS home, MAP {'k': [true]} AS flags) TO 'duckdb-types.parquet';
        COPY (SELECT 'a' AS customer_id, DATE 'infinity' AS day) TO 'infinity.parquet';
        COPY (SELECT 'a' AS customer_id, 1 AS n, 5::VARIANT AS v) TO 'variant.parquet';
    """)


def folders() -> None:
    table = pa.table({"customer_id": ["a", "b", "c"], "name": ["x/y z+", None, "é"], "orders": [1, 2, 3], "n": [7] * 3})
    pq.write_to_dataset(table, "pyarrow-folders", partition_cols=["orders", "name"])
    for kind in ["parquet", "csv"]:
        copy = f"COPY t TO 'duckdb-{kind}-folders' (FORMAT {kind}, PARTITION_BY (orders, name))"
        duckdb.from_arrow(table).query("t", copy)


def from_pandas() -> None:
    frame = pd.DataFrame({"customer_id": ["a", "b", "c"], "orders": [3, None, 2**53 + 1]}, index=[5, 9, 6])
    frame.to_parquet("pandas.parquet")
    frame.head(0).to_parquet("no-rows.parquet")
    Path("pandas-packed").mkdir()
    for ending in ["gz", "bz2", "xz"]:
        pd.DataFrame({"customer_id": [ending], "orders": [1]}).to_csv(f"pandas-packed/{ending}.csv.{ending}")
    for ending, codec in {"zst": "zstd", "lz4": "lz4", "br": "brotli"}.items():
        with pa.CompressedOutputStream(f"pandas-packed/{ending}.csv.{ending}", codec) as packed:
            packed.write(f"customer_id,orders\n{ending},1\n".encode())
    pd.DataFrame().to_csv("pandas-packed/empty.csv")


def odd_rows() -> None:
    write(
        "enveloped",
        {
            "customer_id": ["a", "b", "c"],
            "data": ['{"spent": 1.50, "gone": null}', None, "{"],
            "deleted": [False, True, None],
            "updated_at": pa.array([datetime(2026, 1, 31, tzinfo=timezone.utc), None, None]),
        },
    )
    write(
        "bad-values",
        {
            "customer_id": ["a", "b", "c", None, "e"],
            "spent": [float("nan"), None, None, None, 1.0],
            "name": pa.array([None, b"\xff", None, None, None], pa.binary()).view(pa.string()),
            "stars": pa.array([None, None, [("k", 1), ("k", 2)], None, None], pa.map_(pa.string(), pa.int32())),
        },
    )
    write("unnamed", {"_COL_0": ["a"], "_COL_1": [1]})
    write("byte-ids", {"customer_id": [b"a"], "n": [1]})


def large() -> None:
    """One row group of 80 MB."""
    rows = range(20_000)
    columns = {"customer_id": list(rows), "name": [os.urandom(2000).hex() for _ in rows]}
    write("large", columns, compression="none", use_dictionary=False, write_batch_size=100)


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    for step in [scalars, whole_decimals, nested, layouts, duckdb_types, folders, from_pandas, odd_rows, large]:
        step()
