import io.airlift.compress.lzo.LzopCodec;

/** Compresses standard input as a Hadoop job with this codec would. */
class Hadoop {
    public static void main(String[] args) throws Exception {
        var codec = new LzopCodec();
        codec.setConf(new org.apache.hadoop.conf.Configuration(false));
        try (var out = codec.createOutputStream(System.out)) {
            System.in.transferTo(out);
        }
    }
}
