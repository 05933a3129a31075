"""Writes the files beside it with pyarrow. longRows in conformance_test.go gives their text."""
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

ids = range(120_000)
table = pa.table({
    "id": pa.array(ids, pa.int64()),
    "name": [None if i % 11 == 0 else "abcdefg"[i % 7] * 100 for i in ids],
    "list": pa.array([[i] * (i % 3) for i in ids], pa.list_(pa.int64())),
})
pyarrow.parquet.write_table(
    table, "rows.parquet", row_group_size=70_000, data_page_size=50_000, compression="zstd", use_dictionary=["name"],
    column_encoding={"id": "DELTA_BINARY_PACKED", "list.list.element": "DELTA_BINARY_PACKED"})
pyarrow.orc.write_table(table.select(["id", "name"]), "rows.orc", compression="zstd", dictionary_key_size_threshold=1)
