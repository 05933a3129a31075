import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.Timestamp;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.*;
import org.apache.orc.*;

/** Writes each NAME.orc with Apache ORC's Java library, and what that library reads back as NAME.jsonl. */
public class Make {
  static final Configuration CONF = new Configuration();
  static final DateTimeFormatter NANOS = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSS");
  static final SimpleDateFormat DAYS = new SimpleDateFormat("yyyy-MM-dd");
  static final long DAY = 86_400_000;
  static final Object FLUSH = new Object();

  public static void main(String[] args) throws Exception {
    DAYS.setTimeZone(TimeZone.getTimeZone("UTC"));
    for (String zone : List.of("America/Los_Angeles", "Australia/Sydney", "GMT+05:30", "CTT")) {
      TimeZone.setDefault(TimeZone.getTimeZone(zone));
      Object[] rows = List.of("0001-01-01 12:00:00", "1000-03-01 12:00:00.5", "1582-10-04 12:00:00",
          "1582-10-15 12:00:00", "1850-06-01 12:00:00", "1899-12-30 12:00:00", "1900-05-05 12:34:56.1",
          "1945-07-01 00:00:00.000000001", "1969-12-31 15:00:00.25", "1969-12-31 20:00:00.25",
          "1970-01-01 03:00:00.999999999", "2015-01-01 00:00:00", "2024-03-10 01:59:59", "2024-03-10 03:00:00",
          "2024-11-03 01:30:00", "2038-05-05 12:34:56.0001", "2040-12-31 12:00:00", "2250-07-01 12:00:00.12")
          .stream().map(s -> of(s, s.compareTo("1583") < 0 ? null : s, s.substring(0, 10))).toArray();
      make("zone-" + zone.replaceAll(".*/|\\W|_", "").toLowerCase(),
          "struct<local:timestamp,instant:timestamp with local time zone,day:date>", o -> o, rows);
    }
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    make("unions", "struct<u:uniontype<int,string,struct<c:char(3),v:varchar(3)>>,none:double,empty:struct<>>", o -> o,
        of(of(0, 42), null, of()), of(of(1, "hello"), null, null), of(null, null, of()),
        of(of(0, null), null, of()), of(of(2, of("xyz", "abcd")), null, of()));
    make("keys", "struct<a:map<boolean,int>,b:map<date,int>,c:map<decimal(4,2),int>,d:map<double,int>,"
        + "e:map<binary,int>,f:map<struct<x:string,y:array<int>>,int>,g:map<int,int>,"
        + "h:map<map<string,double>,int>>", o -> o,
        of(of(of(true, 1)), of(of("2024-02-29", 2)), of(of("1.5", 3)), of(of(1.0, 4), of(0.25, 5)),
            of(of("hi", 6)), of(of(of("q", of(1, null)), 7)), of(of(null, 8), of(-1, 9)),
            of(of(of(of("k", 0.5), of("l", 2.0)), 10))));
    make("bare-timestamp", "timestamp", o -> o, "2037-01-01 00:00:00.000999", null, "1995-01-01 00:00:00.688888888");
    make("bare-list", "array<string>", o -> o, of("a", null), of(), null);
    Object[] decimals = {of("1.5", "-12345678901234567890.123456789"), of("-0.01", "1000"), of("0", null), of("100", "0")};
    make("decimals", "struct<short:decimal(9,2),long:decimal(38,12)>", o -> o, decimals);
    make("decimals-draft-v2", "struct<short:decimal(9,2),long:decimal(38,12)>",
        o -> o.version(OrcFile.Version.UNSTABLE_PRE_2_0), decimals);
    make("plain-strings", "struct<s:string>", o -> o.compress(CompressionKind.NONE).rowIndexStride(0).buildIndex(false),
        of("the first stream"), of("reads like text"));
    make("acid-flushed", "struct<operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,"
        + "currentTransaction:bigint,row:struct<s:string>>", o -> o,
        of(0, 1, 536870912, 0, 1, of("inserted")), FLUSH, of(2, 1, 536870912, 0, 2, null), FLUSH);

    InMemoryKeystore keys = new InMemoryKeystore();
    keys.addKey("pii", EncryptionAlgorithm.AES_CTR_128, new byte[16]);
    write("encrypted", "struct<secret:string>", o -> o.setKeyProvider(keys).encrypt("pii:secret"), of("x"));
  }

  static List<Object> of(Object... values) {
    return Arrays.asList(values);
  }

  static FileSystem files() throws Exception {
    return FileSystem.getLocal(CONF).getRaw();
  }

  static void write(String name, String schema, UnaryOperator<OrcFile.WriterOptions> options, Object... rows) throws Exception {
    TypeDescription type = TypeDescription.fromString(schema);
    try (Writer w = OrcFile.createWriter(new Path(name + ".orc"),
        options.apply(OrcFile.writerOptions(CONF).fileSystem(files()).setSchema(type).overwrite(true)))) {
      for (Object row : rows) {
        if (row == FLUSH) {
          w.writeIntermediateFooter();
          continue;
        }
        VectorizedRowBatch batch = type.createRowBatch();
        batch.reset();
        set(type, root(type, batch), batch.size++, row);
        w.addRowBatch(batch);
      }
    }
  }

  static void make(String name, String schema, UnaryOperator<OrcFile.WriterOptions> options, Object... rows) throws Exception {
    write(name, schema, options, rows);
    StringBuilder text = new StringBuilder();
    try (Reader r = OrcFile.createReader(new Path(name + ".orc"), OrcFile.readerOptions(CONF).filesystem(files()));
        RecordReader records = r.rows()) {
      VectorizedRowBatch batch = r.getSchema().createRowBatch();
      while (records.nextBatch(batch)) {
        for (int i = 0; i < batch.size; i++) {
          text.append(json(r.getSchema(), root(r.getSchema(), batch), i)).append('\n');
        }
      }
    }
    Files.writeString(java.nio.file.Path.of(name + ".jsonl"), text);
  }

  static ColumnVector root(TypeDescription type, VectorizedRowBatch batch) {
    return type.getCategory() == TypeDescription.Category.STRUCT ? new StructColumnVector(1024, batch.cols) : batch.cols[0];
  }

  static void set(TypeDescription type, ColumnVector column, int i, Object value) throws Exception {
    List<TypeDescription> types = type.getChildren();
    Object[] parts = value instanceof List<?> list ? list.toArray() : null;
    if (value == null) {
      column.noNulls = false;
      column.isNull[i] = true;
    } else if (column instanceof LongColumnVector c) {
      c.vector[i] = value instanceof String s ? Math.floorDiv(DAYS.parse(s).getTime(), DAY)
          : value instanceof Boolean b ? (b ? 1 : 0) : (Integer) value;
    } else if (column instanceof DoubleColumnVector c) {
      c.vector[i] = (Double) value;
    } else if (column instanceof BytesColumnVector c) {
      c.setVal(i, ((String) value).getBytes(StandardCharsets.UTF_8));
    } else if (column instanceof DecimalColumnVector c) {
      c.set(i, HiveDecimal.create((String) value));
    } else if (column instanceof TimestampColumnVector c) {
      c.set(i, Timestamp.valueOf((String) value));
    } else if (column instanceof UnionColumnVector c) {
      c.tags[i] = (Integer) parts[0];
      set(types.get(c.tags[i]), c.fields[c.tags[i]], i, parts[1]);
    } else if (column instanceof StructColumnVector c) {
      for (int f = 0; f < parts.length; f++) set(types.get(f), c.fields[f], i, parts[f]);
    } else if (column instanceof MultiValuedColumnVector c) {
      c.offsets[i] = c.childCount;
      c.lengths[i] = parts.length;
      for (Object part : parts) {
        if (c instanceof MapColumnVector map) {
          set(types.get(0), map.keys, c.childCount, ((List<?>) part).get(0));
          set(types.get(1), map.values, c.childCount++, ((List<?>) part).get(1));
        } else {
          set(types.get(0), ((ListColumnVector) c).child, c.childCount++, part);
        }
      }
    }
  }

  static String quote(Object text) {
    return '"' + text.toString().replace("\"", "\\\"") + '"';
  }

  static String json(TypeDescription type, ColumnVector column, int row) {
    int i = column.isRepeating ? 0 : row;
    if (!column.noNulls && column.isNull[i]) return "null";
    List<TypeDescription> types = type.getChildren();
    List<String> parts = new ArrayList<>();
    switch (type.getCategory()) {
      case BOOLEAN: return "" + (((LongColumnVector) column).vector[i] != 0);
      case INT, LONG: return "" + ((LongColumnVector) column).vector[i];
      case DOUBLE: return "" + ((DoubleColumnVector) column).vector[i];
      case DECIMAL: return ((DecimalColumnVector) column).vector[i].getHiveDecimal().toFormatString(type.getScale());
      case DATE: return quote(DAYS.format(((LongColumnVector) column).vector[i] * DAY));
      case TIMESTAMP: return quote(NANOS.format(((TimestampColumnVector) column).asScratchTimestamp(i).toLocalDateTime()));
      case TIMESTAMP_INSTANT:
        Instant instant = ((TimestampColumnVector) column).asScratchTimestamp(i).toInstant();
        return quote(NANOS.format(instant.atOffset(ZoneOffset.UTC)) + "Z");
      case BINARY: return quote(Base64.getEncoder().encodeToString(((BytesColumnVector) column).toString(i).getBytes()));
      case UNION:
        UnionColumnVector union = (UnionColumnVector) column;
        return json(types.get(union.tags[i]), union.fields[union.tags[i]], i);
      case STRUCT:
        for (int f = 0; f < types.size(); f++) {
          parts.add(quote(type.getFieldNames().get(f)) + ":" + json(types.get(f), ((StructColumnVector) column).fields[f], row));
        }
        return "{" + String.join(",", parts) + "}";
      case LIST:
        ListColumnVector list = (ListColumnVector) column;
        for (int n = 0; n < list.lengths[i]; n++) parts.add(json(types.get(0), list.child, (int) list.offsets[i] + n));
        return "[" + String.join(",", parts) + "]";
      case MAP:
        MapColumnVector map = (MapColumnVector) column;
        for (int n = 0; n < map.lengths[i]; n++) {
          String key = json(types.get(0), map.keys, (int) map.offsets[i] + n);
          parts.add((key.startsWith("\"") ? key : quote(key)) + ":" + json(types.get(1), map.values, (int) map.offsets[i] + n));
        }
        return "{" + String.join(",", parts) + "}";
      default: return quote(((BytesColumnVector) column).toString(i));
    }
  }
}
