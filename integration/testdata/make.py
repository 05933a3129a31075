"""Writes warehouse/ and flume.seq with real writers. Needs pyspark 3.5, pyarrow and fastavro.

The warehouse is one table (id int, name string, note string) of 12 rows, two in each format.
"""

import gzip
import os
import pathlib

import fastavro
import pyarrow
import pyarrow.orc
import pyarrow.parquet
from pyspark.java_gateway import launch_gateway

os.chdir(pathlib.Path(__file__).parent)
gateway = launch_gateway()
hadoop = gateway.jvm.org.apache.hadoop
conf = hadoop.conf.Configuration()
conf.set("hive.io.rcfile.column.number.conf", "3")
disk = hadoop.fs.FileSystem.getLocal(conf).getRawFileSystem()


def cells(row, null):
    return [null if value is None else str(value) for value in row.values()]


def text(path, rows):
    lines = "".join("\t".join(cells(row, "")) + "\n" for row in rows)
    pathlib.Path(path).write_bytes(gzip.compress(lines.encode(), mtime=0))


def pairs(path, records):
    key, value = records[0]
    writer = hadoop.io.SequenceFile.createWriter(
        disk, conf, hadoop.fs.Path(path), key.getClass(), value.getClass(),
        hadoop.io.SequenceFile.CompressionType.BLOCK, hadoop.io.compress.DefaultCodec())
    for record in records:
        writer.append(*record)
    writer.close()


def sequence(path, rows):
    pairs(path, [(hadoop.io.BytesWritable(), hadoop.io.Text("\t".join(cells(row, "")))) for row in rows])


def rcfile(path, rows):
    columnar = hadoop.hive.serde2.columnar
    writer = hadoop.hive.ql.io.RCFile.Writer(disk, conf, hadoop.fs.Path(path))
    for row in rows:
        refs = columnar.BytesRefArrayWritable(3)
        for i, cell in enumerate(cells(row, r"\N")):
            refs.set(i, columnar.BytesRefWritable(cell.encode()))
        writer.append(refs)
    writer.close()


def avro(path, rows):
    types = {"id": "int", "name": "string", "note": ["null", "string"]}
    schema = {"type": "record", "name": "Visit", "fields": [{"name": n, "type": t} for n, t in types.items()]}
    with open(path, "wb") as out:
        fastavro.writer(out, schema, rows, codec="deflate")


def arrow(write):
    schema = pyarrow.schema({"id": pyarrow.int32(), "name": pyarrow.string(), "note": pyarrow.string()})
    return lambda path, rows: write(pyarrow.Table.from_pylist(rows, schema), path)


names = "ann bob cy di ed flo gus hal ida jo kit lou".split()
notes = ["plain", None, "a,b", None, 'say "hi"', None, "=1+1", None, "Zürich", None, "-5", None]
rows = [{"id": i + 1, "name": names[i], "note": notes[i]} for i in range(12)]
for i, (path, write) in enumerate([
    ("dt=2024-02-29/country=DE/part-0.gz", text),
    ("dt=2024-02-29/country=US/part-0.seq", sequence),
    ("dt=2024-03-01/country=DE/part-0.rc", rcfile),
    ("dt=2024-03-01/country=US/part-0.avro", avro),
    ("dt=2024-03-02/country=US/part-0.parquet", arrow(pyarrow.parquet.write_table)),
    ("dt=2024-03-02/country=__HIVE_DEFAULT_PARTITION__/part-0.orc", arrow(pyarrow.orc.write_table)),
]):
    path = "warehouse/" + path
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write(path, rows[2 * i:2 * i + 2])

events = [b"INFO start", b"ERROR disk full\n\tat Writer.flush", b"INFO a\x01b\x01\\N"]
pairs("flume.seq", [(hadoop.io.LongWritable(1709251200000 + i), hadoop.io.BytesWritable(e)) for i, e in enumerate(events)])
