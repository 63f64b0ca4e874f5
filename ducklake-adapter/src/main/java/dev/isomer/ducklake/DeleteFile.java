package dev.isomer.ducklake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.common.json.JsonValue;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A file with the deleted positions of one data file, and possibly the snapshot of each delete. */
record DeleteFile(Location location, String format) {
  private static final TableDefinition POSITION_COLUMNS =
      TableDefinition.fromColumns(
          List.of(
              Field.of(1, "pos", Type.SimpleType.LONG, false),
              Field.of(2, "_ducklake_internal_snapshot_id", Type.SimpleType.LONG, false)));

  private static final int PUFFIN_MAGIC = 0x50464131;

  /** The footer payload's size, the flags and the magic number. */
  private static final int PUFFIN_TAIL_SIZE = 12;

  /** Adds the positions that were deleted up to {@code snapshotId}. */
  void addPositions(Storage storage, long snapshotId, Roaring64NavigableMap positions) {
    switch (format.toLowerCase(Locale.ROOT)) {
      case "parquet" -> addParquetPositions(storage, snapshotId, positions);
      case "puffin" ->
          splitVectors(storage.readAllBytes(location), snapshotId).stream()
              .flatMap(blob -> DeletedRows.fromBlob(blob, location).stream())
              .forEach(vector -> positions.or(vector.toBitmap()));
      default ->
          throw new RefusedException(
              "The delete file " + location + " has the unknown format " + format + ".",
              "Apply the deletes with ducklake_rewrite_data_files.");
    }
  }

  private void addParquetPositions(
      Storage storage, long snapshotId, Roaring64NavigableMap positions) {
    RowReader.open(storage, location, POSITION_COLUMNS, PartitionData.NONE)
        .drain(
            row -> {
              if (!(row.get(0) instanceof Long position)) {
                throw IsomerException.createCorruptFileException(
                    "delete file", location, "a row has no pos");
              } else if (!(row.get(1) instanceof Long deletedAt && deletedAt > snapshotId)) {
                positions.addLong(position);
              }
            });
  }

  /** A single vector is stored bare. A Puffin container has one cumulative vector per snapshot. */
  private List<byte[]> splitVectors(byte[] content, long snapshotId) {
    try {
      ByteBuffer buffer = ByteBuffer.wrap(content);
      if (buffer.getInt(0) != PUFFIN_MAGIC) {
        return List.of(content);
      }
      int footerEnd = content.length - PUFFIN_TAIL_SIZE;
      int footerSize = Integer.reverseBytes(buffer.getInt(footerEnd));
      List<byte[]> blobs = new ArrayList<>();
      for (JsonValue blob :
          JsonValue.parse(new String(content, footerEnd - footerSize, footerSize, UTF_8))
              .get("blobs")
              .asList()) {
        String blobSnapshotId =
            blob.get("properties").get("ducklake-snapshot-id").asOptionalText().orElse("0");
        if (blob.get("type").asText().equals("deletion-vector-v1")
            && Long.parseLong(blobSnapshotId) <= snapshotId) {
          int offset = blob.get("offset").asInt();
          blobs.add(ValueCodec.copyBytes(buffer.slice(offset, blob.get("length").asInt())));
        }
      }
      if (blobs.isEmpty()) {
        throw new IllegalArgumentException("it has no deletion vector for snapshot " + snapshotId);
      }
      return blobs;
    } catch (RuntimeException e) {
      throw IsomerException.createCorruptFileException("delete file", location, e);
    }
  }
}
