import java.io.*;
import java.nio.file.Files;
import java.sql.Timestamp;
import java.util.*;
import java.util.function.IntFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.*;
import org.apache.hadoop.hive.serde2.io.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.compress.DefaultCodec;

/**
 * Writes each NAME.seq of this folder with Hadoop, and NAME.txt with `hadoop fs -text`. With the
 * jars that testdata/generator/README.md names, run here:
 *
 * <pre>java -Duser.timezone=UTC -cp "$SPARK_JARS/*" Fixtures.java</pre>
 */
@SuppressWarnings("deprecation")
public final class Fixtures {
  static final Configuration CONF = new Configuration();
  static final Random R = new Random(1);

  public static void main(String[] args) throws Exception {
    CONF.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem"); // no .crc side files
    CONF.setInt("io.seqfile.compress.blocksize", 300);

    int[] sizes = {0, 1, 5, 12, 13, 3, 9, 25, 7, 12, 2, 50, 11, 6};
    write("maps", CompressionType.BLOCK, sizes.length, i -> map(i % 4, 0), i -> map(sizes[i], 1));

    write("crowded-maps", CompressionType.NONE, 2, IntWritable::new, i -> {
      MapWritable map = new MapWritable();
      for (int k = 0; k < 9; k++) map.put(new IntWritable(i == 0 ? 16 * k : 7 * k), NullWritable.get());
      return map;
    });

    write("sorted-map", CompressionType.NONE, 1, IntWritable::new, i -> {
      SortedMapWritable<Text> map = new SortedMapWritable<>();
      for (String key : List.of("q", "b", "aa")) map.put(new Text(key), new IntWritable(key.length()));
      return map;
    });
    new File("sorted-map.txt").delete(); // Hadoop prints only a hash code

    String[] times = {"1970-01-01 00:00:00", "2024-02-29 01:02:03.5", "1969-12-31 23:59:59.999999999",
      "1901-01-01 10:00:00", "2038-01-19 03:14:08", "9999-12-31 23:59:50.000000010"};
    write("hive-times", CompressionType.NONE, times.length,
        i -> new DateWritable(i * 9999 - 20000), i -> new TimestampWritable(Timestamp.valueOf(times[i])));
    String[] decimals = {"0", "1.50", "-0.001", "1000", "-99999999999999999999.999999999999999999", "1E-20"};
    write("hive-numbers", CompressionType.RECORD, decimals.length,
        i -> new org.apache.hadoop.hive.serde2.io.DoubleWritable(i / 4.0), i -> new HiveDecimalWritable(decimals[i]));
    write("hive-small", CompressionType.NONE, 3,
        i -> new org.apache.hadoop.hive.serde2.io.ByteWritable((byte) (i * 100)),
        i -> new org.apache.hadoop.hive.serde2.io.ShortWritable((short) (i * 20000)));
    write("hive-chars", CompressionType.NONE, 3,
        i -> new HiveCharWritable(new HiveChar("é".repeat(i), 4)), i -> new HiveVarcharWritable(new HiveVarchar("ab ".repeat(i), 5)));

    String[] strings = {"", "plain", "nul\0", "é東😀", "half \ud83d."};
    write("utf8-md5", CompressionType.NONE, strings.length, i -> MD5Hash.digest(strings[i]), i -> new UTF8(strings[i]));
    write("invalid-text", CompressionType.BLOCK, 12, IntWritable::new, i -> new Text(nearlyUtf8(100)));

    for (int version = 1; version <= 5; version++) old(version);
  }

  static MapWritable map(int size, int depth) {
    MapWritable map = new MapWritable();
    while (map.size() < size) map.put(scalar(), depth > 0 && R.nextInt(8) == 0 ? map(R.nextInt(4), 0) : scalar());
    return map;
  }

  static Writable scalar() {
    return switch (R.nextInt(13)) {
      case 0 -> new BooleanWritable(R.nextBoolean());
      case 1 -> new BytesWritable(nearlyUtf8(2));
      case 2 -> new FloatWritable(R.nextInt(999) / 8f);
      case 3 -> new IntWritable(R.nextInt());
      case 4 -> new LongWritable(R.nextLong() >> 24);
      case 5 -> MD5Hash.digest("" + R.nextInt());
      case 6 -> NullWritable.get();
      case 7 -> new VIntWritable(R.nextInt(600) - 300);
      case 8 -> new VLongWritable(R.nextLong() >> 24);
      case 9 -> new org.apache.hadoop.io.DoubleWritable(R.nextInt(999) / 10.0);
      default -> new Text("é" + R.nextInt(999));
    };
  }

  /** Bytes from the edges of UTF-8's ranges. */
  static byte[] nearlyUtf8(int size) {
    byte[] edges = HexFormat.of().parseHex("4180808f909fa0bfbfc0c2dfe0e1ededeff0f1f4f5");
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) bytes[i] = edges[R.nextInt(edges.length)];
    return bytes;
  }

  /** No writer of these versions is at hand, so a new file gets an old header. Hadoop still reads it. */
  static void old(int version) throws Exception {
    String name = "version-" + version;
    CompressionType type = version < 3 ? CompressionType.NONE : version == 4 ? CompressionType.BLOCK : CompressionType.RECORD;
    write(name, type, 3, LongWritable::new, i -> new UTF8("row " + i));
    java.nio.file.Path file = java.nio.file.Path.of(name + ".seq");
    byte[] bytes = Files.readAllBytes(file);
    int body;
    try (SequenceFile.Reader reader = new SequenceFile.Reader(CONF, SequenceFile.Reader.file(new Path(name + ".seq")))) {
      body = (int) reader.getPosition() - (version < 2 ? 0 : 16);
    }
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
      out.writeBytes("SEQ" + (char) version);
      for (String className : List.of("long", "UTF8")) {
        if (version < 4) out.writeUTF(className); else Text.writeString(out, className);
      }
      if (version >= 3) out.writeBoolean(true);
      if (version >= 4) out.writeBoolean(type == CompressionType.BLOCK);
      if (version >= 5) Text.writeString(out, DefaultCodec.class.getName());
      out.write(bytes, body, bytes.length - body);
    }
    print(name);
  }

  static void write(String name, CompressionType type, int count, IntFunction<Writable> key, IntFunction<Writable> value)
      throws Exception {
    DefaultCodec codec = new DefaultCodec();
    codec.setConf(CONF);
    try (SequenceFile.Writer writer = SequenceFile.createWriter(CONF, SequenceFile.Writer.file(new Path(name + ".seq")),
        SequenceFile.Writer.keyClass(key.apply(0).getClass()), SequenceFile.Writer.valueClass(value.apply(0).getClass()),
        SequenceFile.Writer.compression(type, type == CompressionType.NONE ? null : codec))) {
      for (int i = 0; i < count; i++) writer.append(key.apply(i), value.apply(i));
    }
    print(name);
  }

  static void print(String name) throws Exception {
    PrintStream stdout = System.out;
    try (PrintStream out = new PrintStream(name + ".txt")) {
      System.setOut(out);
      if (new FsShell(CONF).run(new String[] {"-text", name + ".seq"}) != 0) throw new IOException(name);
    } finally {
      System.setOut(stdout);
    }
  }
}
