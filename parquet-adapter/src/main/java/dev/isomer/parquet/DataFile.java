package dev.isomer.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import java.util.Comparator;
import java.util.UUID;

/**
 * A data file in a directory listing.
 *
 * @param partitionKey the partition values that a catalog assigns to it; empty if its path has them
 */
record DataFile(Location location, long sizeInBytes, long modificationTime, String partitionKey) {
  /** Oldest first, so that the column order is stable as files are added. */
  static final Comparator<DataFile> OLDEST_FIRST =
      Comparator.comparingLong(DataFile::modificationTime).thenComparing(DataFile::location);

  DataFile(Location location, long sizeInBytes, long modificationTime) {
    this(location, sizeInBytes, modificationTime, "");
  }

  /** Returns a hash that changes when the file is overwritten, or moves to another partition. */
  long computeKey() {
    byte[] identity =
        (sizeInBytes + " " + modificationTime + " " + location + partitionKey).getBytes(UTF_8);
    UUID hash = UUID.nameUUIDFromBytes(identity);
    return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
  }

  byte[] pack() {
    return new BinaryRecordWriter(128)
        .writeString(location.toString())
        .writeVarLong(sizeInBytes)
        .writeVarLong(modificationTime)
        .writeString(partitionKey)
        .toByteArray();
  }

  static DataFile unpack(byte[] record) {
    BinaryRecordReader in = new BinaryRecordReader(record);
    return new DataFile(
        Location.of(in.readString()), in.readVarLong(), in.readVarLong(), in.readString());
  }
}
