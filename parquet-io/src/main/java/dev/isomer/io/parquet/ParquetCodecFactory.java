package dev.isomer.io.parquet;

import com.github.luben.zstd.Zstd;
import dev.isomer.model.RefusedException;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Page compression. Parquet's own factory would start a Hadoop configuration, which is slow. */
public final class ParquetCodecFactory implements CompressionCodecFactory {
  /** The codec of new files, since every reader supports it. */
  public static final CompressionCodecName OUTPUT_CODEC = CompressionCodecName.SNAPPY;

  private static final int ZSTD_LEVEL = 1;
  private static final int GZIP_BUFFER_BYTES = 16 * 1024;

  @Override
  public BytesInputCompressor getCompressor(CompressionCodecName name) {
    return new BytesInputCompressor() {
      @Override
      public BytesInput compress(BytesInput page) throws IOException {
        return BytesInput.from(compressPage(OUTPUT_CODEC, toBytes(page)));
      }

      @Override
      public CompressionCodecName getCodecName() {
        return OUTPUT_CODEC;
      }

      @Override
      public void release() {}
    };
  }

  @Override
  public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
    return new BytesInputDecompressor() {
      @Override
      public BytesInput decompress(BytesInput page, int uncompressedSize) throws IOException {
        return name == CompressionCodecName.UNCOMPRESSED
            ? page
            : BytesInput.from(
                decompressPage(name, ByteBuffer.wrap(toBytes(page)), uncompressedSize));
      }

      @Override
      public void decompress(
          ByteBuffer input, int inputSize, ByteBuffer output, int uncompressedSize)
          throws IOException {
        byte[] compressed = new byte[inputSize];
        input.get(compressed);
        output.put(decompressPage(name, ByteBuffer.wrap(compressed), uncompressedSize));
      }

      @Override
      public void release() {}
    };
  }

  private static byte[] toBytes(BytesInput page) throws IOException {
    ByteArrayOutputStream out =
        new ByteArrayOutputStream((int) page.size()) {
          @Override
          public synchronized byte[] toByteArray() {
            return count == buf.length ? buf : super.toByteArray();
          }
        };
    page.writeAllTo(out);
    return out.toByteArray();
  }

  /** {@code name} is Snappy, gzip, Zstandard or no compression. */
  public static byte[] compressPage(CompressionCodecName name, byte[] page) throws IOException {
    return switch (name) {
      case UNCOMPRESSED -> page;
      case SNAPPY -> {
        SnappyCompressor snappy = new SnappyCompressor();
        byte[] compressed = new byte[snappy.maxCompressedLength(page.length)];
        yield Arrays.copyOf(
            compressed, snappy.compress(page, 0, page.length, compressed, 0, compressed.length));
      }
      case ZSTD -> Zstd.compress(page, ZSTD_LEVEL);
      case GZIP -> {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(compressed)) {
          gzip.write(page);
        }
        yield compressed.toByteArray();
      }
      case LZO, BROTLI, LZ4, LZ4_RAW ->
          throw new IllegalArgumentException("Isomer does not write the codec " + name);
    };
  }

  private static ByteBuffer decompressPage(
      CompressionCodecName name, ByteBuffer compressed, int uncompressedSize) throws IOException {
    return decompressPage(name, compressed, uncompressedSize, byte[]::new);
  }

  /**
   * Decompresses the remaining bytes of the heap buffer {@code compressed}.
   *
   * @param allocator returns an array of at least the given length, which the result wraps
   */
  @SuppressWarnings("ByteBufferBackingArray") // The array offset is applied.
  public static ByteBuffer decompressPage(
      CompressionCodecName name,
      ByteBuffer compressed,
      int uncompressedSize,
      IntFunction<byte[]> allocator)
      throws IOException {
    byte[] in = compressed.array();
    int offset = compressed.arrayOffset() + compressed.position();
    int length = compressed.remaining();
    int size = name == CompressionCodecName.UNCOMPRESSED ? length : uncompressedSize;
    byte[] out = allocator.apply(size);
    if (size == 0) {
      return ByteBuffer.wrap(out, 0, 0);
    }
    InputStream stream = new ByteArrayInputStream(in, offset, length);
    int actualSize =
        switch (name) {
          case UNCOMPRESSED -> readAndClose(stream, out, size);
          case SNAPPY -> new SnappyDecompressor().decompress(in, offset, length, out, 0, size);
          case LZ4_RAW -> new Lz4Decompressor().decompress(in, offset, length, out, 0, size);
          case ZSTD -> (int) Zstd.decompressByteArray(out, 0, size, in, offset, length);
          case GZIP -> readAndClose(new GZIPInputStream(stream, GZIP_BUFFER_BYTES), out, size);
          case LZ4 -> readAndClose(new Lz4HadoopStreams().createInputStream(stream), out, size);
          case LZO -> readAndClose(new LzoHadoopStreams().createInputStream(stream), out, size);
          case BROTLI ->
              throw new RefusedException(
                  "A data file that Isomer has to read is compressed with Brotli, which it lacks.",
                  "Rewrite the table with another codec.");
        };
    return ByteBuffer.wrap(out, 0, actualSize);
  }

  private static int readAndClose(InputStream stream, byte[] target, int length)
      throws IOException {
    try (stream) {
      return stream.readNBytes(target, 0, length);
    }
  }

  @Override
  public void release() {}
}
