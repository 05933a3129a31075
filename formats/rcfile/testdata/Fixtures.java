import java.io.*;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.io.RCFile;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.columnar.*;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.BZip2Codec;
import org.apache.hadoop.io.compress.CompressionCodec;

/**
 * Writes the same rows with Hive as text.rc, binary.rc and bzip2.rc. binary.txt is what Hive reads
 * from binary.rc, and casts.tsv, in package hive, what it makes of odd text cells. With the jars
 * that testdata/generator/README.md names, run here:
 *
 * <pre>java -Duser.timezone=UTC -cp "$SPARK_JARS/*" Fixtures.java</pre>
 */
public final class Fixtures {
  static final Configuration CONF = new Configuration();

  static final String TYPES = "array<string>,map<string,array<int>>,"
      + "struct<a:tinyint,b:smallint,c:bigint,d:float,e:double,f:boolean,g:date,h:timestamp,i:decimal(6,2),j:binary>,"
      + "array<map<int,struct<s:string,l:array<array<array<array<array<int>>>>>>>>,"
      + "char(4),varchar(3),binary,decimal(38,10),uniontype<int,string>";

  /** A ~ and a letter is a control character: ~b is 0x02. */
  static final String[] ROWS = {
    "x~b\\N~b~bé\tk~c1~d\\N~d300~bnone~c\\N\t"
        + "-1~b2~b3~b0.1~b1.0E10~btrue~b2024-02-29~b2024-02-29 01:02:03.5~b1.5~bAP8=\t"
        + "1~ds~e1~k2~n3~c2~d\\N~b\\N\té\tabcd\tAP8=\t-1234567890123456789012345678.0123456789\t1~bone",
    "\\N\t\\N\t\\N\t\\N\t\\N\t\\N\t\\N\t\\N\t\\N",
    "\t\t\\N~b\\N~b\\N~b\\N~b\\N~b\\N~b\\N~b1901-01-01 00:00:00~b0\t\tabcd\ta\tYQ==\t0\t0~b7",
    "1~b2~b3~b4~b5~b6~b7~b8~b9\ta~c1~bb~c2~bc~c3~bd~c4~be~c\t1\t\t\\N\t\\N\t\\N\t100\t\\N",
  };

  static final String[][] CASTS = {
    {"int", "", "7", "+7", "-007", "3.9", "3.", "1e3", " 7", "x", "2147483648", "3.x"},
    {"tinyint", "127", "128"},
    {"boolean", "TRUE", "False", "1", ""},
    {"double", "1e7", " 1.5 ", "NaN", "-Infinity", "inf", "nan", "1.5d", "1e999", ".5", "", "1_0"},
    {"decimal(5,2)", "1", "1.005", "-1.005", "-0.001", "999.995", "1000", "1e2", "+01.5", ".5", "5.", "x", "", "-0"},
    {"date", "2024-02-29", "2024-2-9", "1969-12-31", "x", ""},
    {"timestamp", "2024-02-29 01:02:03", "2024-02-29 01:02:03.120", "2024-02-29", "x"},
    {"binary", "YQ==", "YQ", "not base64!", ""},
    {"array<int>", "", "~b", "1~bx~b\\N"},
    {"map<string,int>", "", "a", "a~c1~b\\N~c2", "a~c1~c2"},
    {"struct<a:string,b:string>", "", "x", "x~b", "x~by~bz"},
  };

  public static void main(String[] args) throws Exception {
    CONF.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem"); // no .crc side files
    BZip2Codec bzip2 = new BZip2Codec();
    bzip2.setConf(CONF);
    write("text.rc", new ColumnarSerDe(), null);
    write("bzip2.rc", new ColumnarSerDe(), bzip2);
    write("binary.rc", new LazyBinaryColumnarSerDe(), null);

    StringBuilder text = new StringBuilder();
    AbstractSerDe binary = forTable(new LazyBinaryColumnarSerDe(), TYPES);
    RCFile.Reader reader = new RCFile.Reader(FileSystem.get(CONF), new Path("binary.rc"), CONF);
    for (BytesRefArrayWritable row = new BytesRefArrayWritable(); reader.next(new LongWritable()); ) {
      reader.getCurrentRow(row);
      text.append(forTable(new LazySimpleSerDe(), TYPES).serialize(binary.deserialize(row), binary.getObjectInspector())).append('\n');
    }
    Files.writeString(java.nio.file.Path.of("binary.txt"), text);

    text.setLength(0);
    for (String[] cast : CASTS) {
      for (String cell : Arrays.copyOfRange(cast, 1, cast.length)) {
        AbstractSerDe serde = forTable(new LazySimpleSerDe(), cast[0]);
        Object row = serde.deserialize(new Text(expand(cell)));
        text.append(cast[0] + "\t" + expand(cell) + "\t" + serde.serialize(row, serde.getObjectInspector()) + "\n");
      }
    }
    Files.writeString(java.nio.file.Path.of("../../internal/hive/testdata/casts.tsv"), text);
  }

  static String expand(String text) {
    for (char c = 'b'; c <= 'z'; c++) text = text.replace("~" + c, "" + (char) (c - 'a' + 1));
    return text;
  }

  static void write(String name, AbstractSerDe serde, CompressionCodec codec) throws Exception {
    forTable(serde, TYPES);
    AbstractSerDe source = forTable(new LazySimpleSerDe(), TYPES);
    CONF.setInt(RCFile.COLUMN_NUMBER_CONF_STR, TypeInfoUtils.getTypeInfosFromTypeString(TYPES).size());
    RCFile.Writer writer = new RCFile.Writer(FileSystem.get(CONF), CONF, new Path(name), null, codec);
    for (String row : ROWS) writer.append(serde.serialize(source.deserialize(new Text(expand(row))), source.getObjectInspector()));
    writer.close();
  }

  static AbstractSerDe forTable(AbstractSerDe serde, String types) throws Exception {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < TypeInfoUtils.getTypeInfosFromTypeString(types).size(); i++) names.add("c" + i);
    Properties table = new Properties();
    table.setProperty("columns", String.join(",", names));
    table.setProperty("columns.types", types);
    table.setProperty("field.delim", "\t");
    table.setProperty("hive.serialization.extend.additional.nesting.levels", "true");
    serde.initialize(CONF, table);
    return serde;
  }
}
