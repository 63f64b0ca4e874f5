package dev.isomer.hudi.write;

import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.ReplacementFileName;
import java.nio.ByteBuffer;

/**
 * One validity interval of a data file. A removed file remains listed while the commit that removed
 * it is on the timeline, so that readers and time travel never depend on two writes being
 * consistent.
 *
 * @param partition the partition directory; empty in an unpartitioned table
 * @param path the file path relative to that directory, which Hudi uses as the file group id
 * @param addedAt the instant that added it
 * @param removedAt the instant that removed it, or {@link #LIVE}
 * @param statistics see {@link ColumnStatsRecords#encodeStatistics}; its position is never moved
 */
record ListedFile(
    String partition,
    String path,
    long sizeInBytes,
    long rowCount,
    long addedAt,
    long removedAt,
    ByteBuffer statistics) {
  static final long LIVE = 0;
  static final ByteBuffer NO_STATISTICS = ByteBuffer.allocate(0);

  static ListedFile unpack(BinaryRecordReader in) {
    return new ListedFile(
        in.readString(),
        in.readString(),
        in.readVarLong(),
        in.readVarLong(),
        in.readVarLong(),
        in.readVarLong(),
        readStatistics(in));
  }

  static ByteBuffer readStatistics(BinaryRecordReader in) {
    byte[] bytes = in.readBytes();
    return bytes.length == 0 ? NO_STATISTICS : ByteBuffer.wrap(bytes);
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
  byte[] getStatisticsBytes() {
    return statistics.array();
  }

  boolean hasStatistics() {
    return statistics.hasRemaining();
  }

  ListedFile withStatistics(ByteBuffer newStatistics) {
    return new ListedFile(
        partition, path, sizeInBytes, rowCount, addedAt, removedAt, newStatistics);
  }

  String getName() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  long computeNameHash() {
    return hash(0, getName());
  }

  BinaryRecordWriter pack(BinaryRecordWriter out) {
    return out.writeString(partition)
        .writeString(path)
        .writeVarLong(sizeInBytes)
        .writeVarLong(rowCount)
        .writeVarLong(addedAt)
        .writeVarLong(removedAt)
        .writeBytes(getStatisticsBytes());
  }

  boolean isLive() {
    return removedAt == LIVE;
  }

  ListedFile withInterval(long startInstant, long endInstant) {
    return new ListedFile(
        partition, path, sizeInBytes, rowCount, startInstant, endInstant, statistics);
  }

  boolean isSameFileGroup(ListedFile other) {
    return path.equals(other.path) && partition.equals(other.partition);
  }

  String getRelativePath() {
    return partition.isEmpty() ? path : partition + "/" + path;
  }

  Location getLocation(Location root) {
    return root.resolve(getRelativePath());
  }

  /** Whether Isomer wrote the file for this target, and so may delete it. */
  boolean isReplacementFile(Location root) {
    return path.startsWith(PartitionLayout.getReplacementPrefix(partition))
        && ReplacementFileName.parse(getLocation(root)).isPresent();
  }

  /** Equal for the record that opens an interval and the record that closes it. */
  long computeIntervalHash() {
    return hash(hash(hash(addedAt, partition), "/"), path);
  }

  long computePathHash() {
    return hash(0, getRelativePath());
  }

  private static long hash(long seed, String text) {
    long hash = seed;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x9E3779B97F4A7C15L;
      hash ^= hash >>> 29;
    }
    return hash;
  }
}
