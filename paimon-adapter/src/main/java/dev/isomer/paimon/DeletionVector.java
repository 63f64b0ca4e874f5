package dev.isomer.paimon;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.io.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** The range of an index file that holds the deleted positions of one data file. */
record DeletionVector(Location indexFile, long indexFileSize, int offset, int length) {
  private static final int BITMAP32_MAGIC = 1581511376;

  /** The length field and the checksum, which {@code length} includes only for a 64-bit bitmap. */
  private static final int FRAME_BYTES = 2 * Integer.BYTES;

  static DeletionVector read(BinaryRecordReader in) {
    return new DeletionVector(
        Location.of(in.readString()), in.readVarLong(), in.readVarInt(), in.readVarInt());
  }

  BinaryRecordWriter write(BinaryRecordWriter out) {
    return out.writeString(indexFile.toString())
        .writeVarLong(indexFileSize)
        .writeVarLong(offset)
        .writeVarLong(length);
  }

  Roaring64NavigableMap load(Storage storage) {
    try {
      byte[] bytes =
          storage.readRange(
              indexFile,
              offset,
              (int) Math.min((long) length + FRAME_BYTES, indexFileSize - offset));
      ByteBuffer blob = ByteBuffer.wrap(bytes);
      if (blob.getInt(Integer.BYTES) != BITMAP32_MAGIC) {
        return DeletedRows.fromBlob(Arrays.copyOf(bytes, length), indexFile)
            .map(DeletedRows::toBitmap)
            .orElseGet(Roaring64NavigableMap::new);
      }
      CRC32 checksum = new CRC32();
      checksum.update(bytes, Integer.BYTES, length);
      if (blob.getInt(Integer.BYTES + length) != (int) checksum.getValue()) {
        throw new IOException("its checksum does not match");
      }
      RoaringBitmap bitmap = new RoaringBitmap();
      bitmap.deserialize(blob.position(FRAME_BYTES).slice());
      Roaring64NavigableMap positions = new Roaring64NavigableMap();
      bitmap.forEach((int position) -> positions.addInt(position));
      return positions;
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("Paimon deletion vector", indexFile, e);
    }
  }
}
