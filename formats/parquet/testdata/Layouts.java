import org.apache.hadoop.fs.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.Type;

/** Writes the layouts of lists and maps that only old writers use. make.py runs it. */
class Layouts {
    static final String SCHEMA = """
        message layouts {
          repeated int32 bare;
          repeated group bare_group { required int32 a; repeated binary b (UTF8); }
          optional group of_scalars (LIST) { repeated int32 element; }
          optional group of_pairs (LIST) { repeated group element { required int32 a; optional int32 b; } }
          optional group avro (LIST) { repeated group array { required int32 a; } }
          optional group thrift (LIST) { repeated group thrift_tuple { required int32 a; } }
          optional group hive (LIST) { repeated group bag { optional int32 array_element; } }
          required group of_lists (LIST) { repeated group array (LIST) { repeated int32 array; } }
          optional group of_repeated (LIST) { repeated group list { repeated int32 a; } }
          optional group old_map (MAP) {
            repeated group map (MAP_KEY_VALUE) { required binary key (UTF8); optional int32 value; }
          }
          optional group mislabelled_map (MAP_KEY_VALUE) {
            repeated group map { required int32 k; required int32 v; }
          }
          optional group only_keys (MAP) { repeated group key_value { required int32 key; } }
          optional group nested_keys (MAP) {
            repeated group key_value { required group key { required int32 a; } optional int32 value; }
          }
        }""";

    static final java.util.Random random = new java.util.Random(1);
    static int serial;

    public static void main(String[] args) throws Exception {
        MessageType schema = MessageTypeParser.parseMessageType(SCHEMA);
        try (var writer = ExampleParquetWriter.builder(new Path(args[0])).withType(schema)
                .withDictionaryEncoding(false).withWriteMode(ParquetFileWriter.Mode.OVERWRITE).build()) {
            for (int row = 0; row < 10; row++) writer.write(fill(new SimpleGroup(schema)));
        }
    }

    static Group fill(Group group) {
        for (Type field : group.getType().getFields()) {
            int times = switch (field.getRepetition()) {
                case REQUIRED -> 1;
                case OPTIONAL -> Math.min(random.nextInt(4), 1);
                case REPEATED -> random.nextInt(3);
            };
            for (; times > 0; times--) {
                if (!field.isPrimitive()) fill(group.addGroup(field.getName()));
                else if (field.getLogicalTypeAnnotation() != null) group.add(field.getName(), "s" + serial++);
                else group.add(field.getName(), serial++);
            }
        }
        return group;
    }
}
