#!/usr/bin/env python3
"""Makes testdata/formats from a corpus that generate.sh wrote: subset.py CORPUS_DIR"""
import bz2
import csv
import hashlib
import shutil
import sys
from pathlib import Path

# Every codec, container, compression mode and oddity, in as few bytes as will do.
KEEP = {
    "stream": """plain.gz fname.gz multi-member.gz bgzip.gz zero-padded.gz multi-block.bz2 pbzip2.bz2
        level9.lzo crc32.lzo no-checksum.lzo stdin.lzo multi-frame.zst multi-block.xz multi-stream.xz
        concatenated.lz4 framed.sz hadoop.deflate hadoop.lzo_deflate hadoop-one-write.* *empty* noext-* really-*""",
    "seq": """text-none.seq text-record-default.seq text-block-* types-*-block.seq types-int-long-none.seq
        zero-* null-value-* hive-style.seq control-characters.seq big-value-*-lz?.seq metadata.seq""",
    "rc": "rcf-default.rc rcf-snappy.rc seq-header-gzip.rc zero-rows.rc one-column.rc nested.rc",
    "rc-binary": "*",
    "avro": """all-types-[!n]* sized-blocks.avro zero-records.avro logical.avro *recurs* top-* no-fields.avro""",
    "parquet": """pyarrow-v2-delta.* pyarrow-more-types.* pyarrow-brotli.* spark-int96-lz4.* spark-legacy-format.*
        spark-many-pages.* *-zero-rows.*""",
    "orc": "pyarrow-v0.11.* pyarrow-zlib.* pyarrow-zstd.* spark-lzo.* spark-many-stripes.* *-zero-rows.*",
}


def expectation(text, compare, out):
    """Returns a digest for text that must match exactly, and a file for JSON, whose spelling is free."""
    digest = hashlib.sha256(text).hexdigest()
    if compare == "bytes":
        return f"sha256:{digest}"
    name = f"want/{digest[:12]}.jsonl.bz2"
    (out / name).write_bytes(bz2.compress(text))
    return name


def main(corpus):
    with open(corpus / "MANIFEST.tsv", encoding="utf-8") as f:
        rows = list(csv.DictReader(f, delimiter="\t", quoting=csv.QUOTE_NONE))
    out = Path(__file__).resolve().parent.parent / "formats"
    shutil.rmtree(out, ignore_errors=True)
    for folder in [*KEEP, "want"]:
        (out / folder).mkdir(parents=True)
    lines = ["file\tsize\twant\twriter\treader\tnotes\n"]
    for row in rows:
        file = Path(row["src"]).relative_to("src")
        if any(file.match(pattern) for pattern in KEEP.get(file.parts[0], "").split()):
            shutil.copyfile(corpus / row["src"], out / file)
            text = (corpus / row["want"]).read_bytes()
            want = expectation(text, row["compare"], out)
            lines.append(f"{file}\t{len(text)}\t{want}\t{row['writer']}\t{row['reader']}\t{row['notes']}\n")
    (out / "MANIFEST.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
