package dev.isomer.hudi.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The log files of the metadata table; those of the listing hold one block. Hudi's own log writer
 * needs Hadoop.
 */
final class ListingLogCodec {
  private static final byte[] MAGIC = "#HUDI#".getBytes(UTF_8);
  private static final int LOG_VERSION = 1;
  private static final int HFILE_BLOCK = 4;
  private static final int INSTANT_HEADER = 0;
  private static final int SCHEMA_HEADER = 2;

  private ListingLogCodec() {}

  static void write(OutputStream target, String instant, List<ListedFile> files)
      throws IOException {
    writeBlock(target, instant, ListingRecords.selectSchema(files), ListingRecords.encode(files));
  }

  static void writeBlock(OutputStream target, String instant, String schemaJson, byte[] content)
      throws IOException {
    byte[] instantBytes = instant.getBytes(UTF_8);
    byte[] schema = schemaJson.getBytes(UTF_8);
    long blockSize =
        8L * Integer.BYTES + 2 * Long.BYTES + instantBytes.length + schema.length + content.length;
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(target));
    out.write(MAGIC);
    out.writeLong(blockSize);
    out.writeInt(LOG_VERSION);
    out.writeInt(HFILE_BLOCK);
    out.writeInt(2); // Header count.
    writeHeader(out, INSTANT_HEADER, instantBytes);
    writeHeader(out, SCHEMA_HEADER, schema);
    out.writeLong(content.length);
    out.write(content);
    out.writeInt(0); // Footer count.
    out.writeLong(MAGIC.length + blockSize);
    out.flush();
  }

  private static void writeHeader(DataOutputStream out, int key, byte[] value) throws IOException {
    out.writeInt(key);
    out.writeInt(value.length);
    out.write(value);
  }

  /** Reads what {@link #write} wrote. */
  static List<ListedFile> read(byte[] log, Location file) {
    try {
      ByteBuffer in = ByteBuffer.wrap(log).position(MAGIC.length);
      if (in.getLong() != in.remaining()) {
        throw IsomerException.createCorruptFileException(
            "file listing", file, "its length is not the one recorded");
      }
      in.position(in.position() + 2 * Integer.BYTES);
      for (int headerCount = in.getInt(); headerCount > 0; headerCount--) {
        int length = in.getInt(in.position() + Integer.BYTES);
        in.position(in.position() + 2 * Integer.BYTES + length);
      }
      int length = Math.toIntExact(in.getLong());
      return ListingRecords.decode(in.slice(in.position(), length));
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("file listing", file, e);
    }
  }
}
