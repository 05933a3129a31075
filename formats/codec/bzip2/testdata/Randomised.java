import org.apache.hadoop.io.compress.bzip2.CBZip2OutputStream;

class Randomised {
    public static void main(String[] args) throws Exception {
        System.out.print("BZ");
        try (var out = new CBZip2OutputStream(System.out)) {
            out.write("the same line again\n".repeat(20_000).getBytes());
        }
    }
}
