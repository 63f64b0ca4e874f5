package dev.isomer.paimon;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableByteArrayInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads a table's Avro metadata files. Thread-safe. */
record ManifestReader(Storage storage, Location table) {
  /** An entry of a manifest list. The partition bounds are serialized BinaryRows. */
  record Manifest(
      String name,
      long entryCount,
      ByteBuffer minPartition,
      ByteBuffer maxPartition,
      int minBucket,
      int maxBucket) {

    /** The bounds omit nulls. */
    boolean mayContain(int bucketNumber, List<@Nullable Object> partition, TableSchema schema) {
      if (bucketNumber < minBucket || bucketNumber > maxBucket) {
        return false;
      } else if (partition.isEmpty()) {
        return true;
      }
      List<Field> fields = schema.definition().getPartitionFields();
      List<@Nullable Object> lowerBounds = BinaryRows.decodeRow(minPartition, fields, schema);
      List<@Nullable Object> upperBounds = BinaryRows.decodeRow(maxPartition, fields, schema);
      for (int i = 0; i < partition.size(); i++) {
        Object value = partition.get(i);
        if (value != null
            && !(value instanceof Float || value instanceof Double)
            && upperBounds.get(i) != null
            && (BinaryRows.compareValues(value, lowerBounds.get(i)) < 0
                || BinaryRows.compareValues(value, upperBounds.get(i)) > 0)) {
          return false;
        }
      }
      return true;
    }
  }

  List<Manifest> listManifests(Snapshot snapshot) {
    List<Manifest> manifests = new ArrayList<>();
    for (String listName : snapshot.manifestLists()) {
      readRecords(
          listName,
          entry -> {
            GenericRecord bounds = (GenericRecord) entry.get("_PARTITION_STATS");
            manifests.add(
                new Manifest(
                    entry.get("_FILE_NAME").toString(),
                    (Long) entry.get("_NUM_ADDED_FILES") + (Long) entry.get("_NUM_DELETED_FILES"),
                    (ByteBuffer) bounds.get("_MIN_VALUES"),
                    (ByteBuffer) bounds.get("_MAX_VALUES"),
                    (Integer) getOptionalField(entry, "_MIN_BUCKET").orElse(Integer.MIN_VALUE),
                    (Integer) getOptionalField(entry, "_MAX_BUCKET").orElse(Integer.MAX_VALUE)));
          });
    }
    return manifests;
  }

  void readEntries(Manifest manifest, Consumer<GenericRecord> action) {
    long entryCount = readRecords(manifest.name(), action);
    if (entryCount != manifest.entryCount()) {
      throw IsomerException.createCorruptFileException(
          "Paimon manifest",
          resolveFile(manifest.name()),
          "it has %s entries instead of %s".formatted(entryCount, manifest.entryCount()));
    }
  }

  /** Passes the entry of each index file that holds deletion vectors to {@code action}. */
  void readVectorEntries(Snapshot snapshot, Consumer<GenericRecord> action) {
    snapshot
        .indexManifest()
        .ifPresent(
            name ->
                readRecords(
                    name,
                    entry -> {
                      if (isAddition(entry)
                          && entry.get("_INDEX_TYPE").toString().equals("DELETION_VECTORS")) {
                        action.accept(entry);
                      }
                    }));
  }

  static boolean isAddition(GenericRecord entry) {
    return (Integer) entry.get("_KIND") == 0;
  }

  /** Returns empty if the field is null, or if the file predates it. */
  static Optional<Object> getOptionalField(GenericRecord entry, String name) {
    return entry.hasField(name) ? Optional.ofNullable(entry.get(name)) : Optional.empty();
  }

  private long readRecords(String name, Consumer<GenericRecord> action) {
    Location file = resolveFile(name);
    byte[] bytes = storage.readAllBytes(file);
    try (DataFileReader<GenericRecord> reader =
        new DataFileReader<>(new SeekableByteArrayInput(bytes), new GenericDatumReader<>())) {
      long recordCount = 0;
      for (GenericRecord entry : reader) {
        action.accept(entry);
        recordCount++;
      }
      // Avro treats a partial block as the end of the file.
      if (reader.previousSync() != bytes.length) {
        throw new IOException("it is truncated");
      }
      return recordCount;
    } catch (IOException | RuntimeException e) {
      throw IsomerException.createCorruptFileException("Paimon manifest", file, e);
    }
  }

  private Location resolveFile(String name) {
    return table.resolve("manifest/" + name);
  }
}
