import org.xerial.snappy.SnappyFramedOutputStream;
import org.xerial.snappy.SnappyOutputStream;

/** Compresses standard input as a "java" or a "framed" stream. */
class Write {
    public static void main(String[] args) throws Exception {
        try (var out = args[0].equals("java") ? new SnappyOutputStream(System.out) : new SnappyFramedOutputStream(System.out)) {
            System.in.transferTo(out);
        }
    }
}
