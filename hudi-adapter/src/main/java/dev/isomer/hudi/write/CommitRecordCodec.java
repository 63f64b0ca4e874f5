package dev.isomer.hudi.write;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.schema.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/** Serializes a commit record as a format version, the fields in order, and a checksum. */
final class CommitRecordCodec {
  private static final int FORMAT_VERSION = 1;
  // Adds the indexed columns. Releases that cannot maintain the index refuse it.
  private static final int INDEXED_FORMAT_VERSION = 2;

  private CommitRecordCodec() {}

  static byte[] encode(CommitRecord commitRecord) {
    BinaryRecordWriter out =
        new BinaryRecordWriter(4096)
            .writeVarLong(commitRecord.sequence())
            .writeString(commitRecord.syncState());
    writeList(out, commitRecord.partitionLayout().columns(), out::writeString);
    writeList(out, commitRecord.partitionLayout().sourceColumns(), out::writeString);
    out.writeBoolean(commitRecord.partitionLayout().hasEscapedValues())
        .writeBoolean(commitRecord.partitionLayout().hasDefaultPartition());
    List<IndexedColumn> indexedColumns = commitRecord.partitionLayout().indexedColumns();
    if (!indexedColumns.isEmpty()) {
      writeList(
          out,
          indexedColumns,
          column -> out.writeString(column.name()).writeString(column.kind().name()));
    }
    out.writeString(commitRecord.schema());
    writeList(out, commitRecord.timeline(), entry -> write(out, entry));
    out.writeVarLong(commitRecord.earliestRetainedInstant());
    writeList(out, commitRecord.listing().instants(), out::writeString);
    out.writeString(commitRecord.listing().baseInstant());
    writeList(
        out,
        commitRecord.listing().logs(),
        log ->
            out.writeString(log.name())
                .writeVarLong(log.entryCount())
                .writeVarLong(log.firstRemovedAt())
                .writeVarLong(log.lastRemovedAt()));
    writeList(out, commitRecord.sentinelFiles(), out::writeString);
    out.writeString(commitRecord.pendingWrites().scope().name());
    writeList(
        out,
        commitRecord.pendingWrites().barrier().stream().toList(),
        commit -> write(out, commit));
    writeList(out, commitRecord.pendingWrites().commits(), commit -> write(out, commit));
    byte[] body = out.writeBoolean(commitRecord.pendingWrites().advancesRetention()).toByteArray();
    return new BinaryRecordWriter(body.length + 32)
        .writeVarLong(indexedColumns.isEmpty() ? FORMAT_VERSION : INDEXED_FORMAT_VERSION)
        .writeBytes(body)
        .writeVarLong(computeChecksum(body))
        .toByteArray();
  }

  private static <T> void writeList(
      BinaryRecordWriter out, Collection<T> values, Consumer<T> writer) {
    out.writeVarLong(values.size());
    values.forEach(writer);
  }

  private static void write(BinaryRecordWriter out, CommitRecord.TimelineEntry entry) {
    out.writeVarLong(entry.instant()).writeBoolean(entry.isReplaceCommit());
  }

  private static void write(BinaryRecordWriter out, CommitRecord.PendingCommit commit) {
    write(out, commit.entry());
    out.writeString(commit.operation());
    writeList(
        out,
        commit.metadata().entrySet(),
        metadataEntry ->
            out.writeString(metadataEntry.getKey()).writeString(metadataEntry.getValue()));
  }

  static CommitRecord decode(byte[] bytes, Location file) {
    BinaryRecordReader in = new BinaryRecordReader(readBody(bytes, file));
    boolean hasIndex = new BinaryRecordReader(bytes).readVarLong() == INDEXED_FORMAT_VERSION;
    return new CommitRecord(
        in.readVarLong(),
        in.readString(),
        new PartitionLayout(
            in.readList(in::readString),
            in.readList(in::readString),
            in.readBoolean(),
            in.readBoolean(),
            hasIndex
                ? in.readList(
                    () -> new IndexedColumn(in.readString(), Type.Kind.valueOf(in.readString())))
                : List.of()),
        in.readString(),
        in.readList(() -> readTimelineEntry(in)),
        in.readVarLong(),
        new CommitRecord.ListingState(
            in.readList(in::readString),
            in.readString(),
            in.readList(
                () ->
                    new CommitRecord.ListingLogFile(
                        in.readString(), in.readVarInt(), in.readVarLong(), in.readVarLong()))),
        in.readList(in::readString),
        new CommitRecord.PendingWrites(
            CommitRecord.RewriteScope.valueOf(in.readString()),
            in.readList(() -> readPendingCommit(in)).stream().findFirst(),
            in.readList(() -> readPendingCommit(in)),
            in.readBoolean()));
  }

  private static byte[] readBody(byte[] bytes, Location file) {
    BinaryRecordReader in = new BinaryRecordReader(bytes);
    try {
      long formatVersion = in.readVarLong();
      byte[] body = in.readBytes();
      if (in.readVarLong() != computeChecksum(body)) {
        throw createCorruptRecordException(file);
      }
      if (formatVersion != FORMAT_VERSION && formatVersion != INDEXED_FORMAT_VERSION) {
        throw new RefusedException(
            "The Hudi target was written by a newer release of Isomer.", "Upgrade Isomer.");
      }
      return body;
    } catch (IndexOutOfBoundsException e) {
      throw createCorruptRecordException(file);
    }
  }

  private static IsomerException createCorruptRecordException(Location file) {
    return new IsomerException(
        "The file " + file + " is corrupt.",
        "Delete the Hudi target's .hoodie directory, and sync again to rebuild it.");
  }

  private static CommitRecord.TimelineEntry readTimelineEntry(BinaryRecordReader in) {
    return new CommitRecord.TimelineEntry(in.readVarLong(), in.readBoolean());
  }

  private static CommitRecord.PendingCommit readPendingCommit(BinaryRecordReader in) {
    CommitRecord.TimelineEntry entry = readTimelineEntry(in);
    String operation = in.readString();
    Map<String, String> metadata = new TreeMap<>();
    for (int remaining = in.readVarInt(); remaining > 0; remaining--) {
      metadata.put(in.readString(), in.readString());
    }
    return new CommitRecord.PendingCommit(entry, operation, metadata);
  }

  private static long computeChecksum(byte[] body) {
    CRC32 crc = new CRC32();
    crc.update(body);
    return crc.getValue();
  }
}
