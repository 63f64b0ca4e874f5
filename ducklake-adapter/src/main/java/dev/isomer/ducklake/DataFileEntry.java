package dev.isomer.ducklake;

import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.DeletedRows;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A live data file with its deletes, as the catalog lists it.
 *
 * @param mappingId {@link #NO_MAPPING} for a file that DuckLake resolves by field id
 * @param partitionTexts one value for each partition column of the definition
 * @param inlinedDeletes deleted positions, separated by commas
 */
record DataFileEntry(
    Location location,
    boolean isNew,
    long sizeInBytes,
    long rowCount,
    long mappingId,
    List<Optional<String>> partitionTexts,
    String inlinedDeletes,
    List<DeleteFile> deleteFiles) {
  static final long NO_MAPPING = -1;

  byte[] encode() {
    BinaryRecordWriter out =
        new BinaryRecordWriter(256)
            .writeString(location.toString())
            .writeBoolean(isNew)
            .writeVarLong(sizeInBytes)
            .writeVarLong(rowCount)
            .writeVarLong(mappingId)
            .writeVarLong(partitionTexts.size());
    for (Optional<String> text : partitionTexts) {
      out.writeBoolean(text.isPresent());
      text.ifPresent(out::writeString);
    }
    out.writeString(inlinedDeletes).writeVarLong(deleteFiles.size());
    deleteFiles.forEach(
        file -> out.writeString(file.location().toString()).writeString(file.format()));
    return out.toByteArray();
  }

  static DataFileEntry decode(byte[] bytes) {
    BinaryRecordReader in = new BinaryRecordReader(bytes);
    return new DataFileEntry(
        Location.of(in.readString()),
        in.readBoolean(),
        in.readVarLong(),
        in.readVarLong(),
        in.readVarLong(),
        in.readList(
            () -> in.readBoolean() ? Optional.of(in.readString()) : Optional.<String>empty()),
        in.readString(),
        in.readList(() -> new DeleteFile(Location.of(in.readString()), in.readString())));
  }

  /** Reads the footer of a file with a name mapping, and the delete files when they are needed. */
  FileChange toFileChange(Storage storage, TableVersion version) {
    NameMapping mapping = version.mappings().get(mappingId);
    if (mapping == null && mappingId != NO_MAPPING) {
      throw IsomerException.createCorruptFileException(
          "catalog entry of", location, "its mapping " + mappingId + " does not exist");
    }
    SourceFile file =
        new SourceFile(
            location,
            mapping == null || canResolveByDefinition(storage, mapping, version)
                ? SourceFile.Content.PARQUET
                : SourceFile.Content.REMAPPED_PARQUET,
            sizeInBytes,
            OptionalLong.of(rowCount),
            parsePartition(version.definition(), mapping),
            () -> ColumnStats.NONE,
            () -> readDeletedRows(storage, version.snapshot().id()));
    return isNew ? new FileChange.Added(file) : new FileChange.Updated(file);
  }

  private boolean canResolveByDefinition(
      Storage storage, NameMapping mapping, TableVersion version) {
    // Every column of the mapping counts, so that dropping one does not change the answer.
    return mapping.fileNames().equals(version.mappings().values().iterator().next().fileNames())
        && !new FooterReader(storage).readFooter(location).getFileSchema().hasIds();
  }

  private PartitionData parsePartition(TableDefinition definition, @Nullable NameMapping mapping) {
    Map<Integer, @Nullable Object> values = new LinkedHashMap<>();
    try {
      for (Field column : definition.getPartitionFields()) {
        Optional<String> text = partitionTexts.get(values.size());
        values.put(
            column.id(),
            text.map(value -> ValueParser.parseValue(column.type(), value)).orElse(null));
      }
      if (mapping != null) {
        mapping.addDirectoryValues(location, definition, values);
      }
    } catch (IllegalArgumentException e) {
      throw IsomerException.createCorruptFileException("partition value of", location, e);
    }
    return new PartitionData(List.copyOf(values.keySet()), new ArrayList<>(values.values()));
  }

  private Optional<DeletedRows> readDeletedRows(Storage storage, long snapshotId) {
    Roaring64NavigableMap positions = new Roaring64NavigableMap();
    if (!inlinedDeletes.isEmpty()) {
      Stream.of(inlinedDeletes.split(",", -1))
          .mapToLong(Long::parseLong)
          .forEach(positions::addLong);
    }
    deleteFiles.forEach(file -> file.addPositions(storage, snapshotId, positions));
    return DeletedRows.of(positions);
  }
}
