package dev.isomer.hudi.read;

import dev.isomer.hudi.bridge.HoodieStorageAdapter;
import dev.isomer.hudi.bridge.ParquetAvroReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.bootstrap.index.BootstrapIndex;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.BaseFile;
import org.apache.hudi.common.model.HoodieBaseFile;
import org.apache.hudi.common.model.HoodieFileGroupId;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.jspecify.annotations.Nullable;

/**
 * The base files of a metadata-only bootstrap. Each is a skeleton in the table, with the meta
 * fields, and an original outside it, with the other columns of the same rows in the same order.
 */
final class BootstrapFiles {
  static final String INSTANT = HoodieTimeline.METADATA_BOOTSTRAP_INSTANT_TS;

  private BootstrapFiles() {}

  /** Returns the original of {@code baseFile}, or empty if that is not a skeleton. */
  static Optional<BaseFile> findOriginal(HoodieBaseFile baseFile) {
    if (!baseFile.getCommitTime().equals(INSTANT)) {
      return Optional.empty();
    }
    return Optional.of(
        baseFile
            .getBootstrapBaseFile()
            .orElseThrow(() -> createUnmappedException(getLocation(baseFile))));
  }

  /** Looks up the original of {@code skeleton} in the bootstrap index. */
  static Location loadOriginalLocation(HoodieTableMetaClient table, Location skeleton) {
    Location root = HoodieStorageAdapter.toLocation(table.getBasePath());
    HoodieFileGroupId fileGroup =
        new HoodieFileGroupId(
            skeleton.getParent().getRelativePath(root).orElse(""),
            FSUtils.getFileId(skeleton.getName()));
    try (BootstrapIndex.IndexReader reader =
        BootstrapIndex.getBootstrapIndex(table).createReader()) {
      return reader.getSourceFileMappingForFileIds(List.of(fileGroup)).values().stream()
          .map(mapping -> FSUtils.toStoragePathInfo(mapping.getBootstrapFileStatus()).getPath())
          .map(HoodieStorageAdapter::toLocation)
          .findFirst()
          .orElseThrow(() -> createUnmappedException(skeleton));
    }
  }

  static Location getLocation(BaseFile file) {
    return HoodieStorageAdapter.toLocation(file.getStoragePath());
  }

  private static IsomerException createUnmappedException(Location skeleton) {
    return new IsomerException(
        "The file "
            + skeleton
            + " holds only the keys of a bootstrapped file, which the bootstrap index does not name.",
        "Restore the table's directory .hoodie/.aux/.bootstrap.");
  }

  /** Like {@link ParquetAvroReader#open}, for the joined rows of both files. */
  static Cursor<IndexedRecord> openRecords(
      Storage storage, Location skeleton, Location original, Schema schema, List<Field> columns) {
    Predicate<Field> isMetaField =
        column -> HoodieRecord.HOODIE_META_COLUMNS.contains(column.name());
    int[] metaPositions =
        IntStream.range(0, columns.size()).filter(i -> isMetaField.test(columns.get(i))).toArray();
    Cursor<IndexedRecord> metaRecords =
        ParquetAvroReader.open(storage, skeleton, schema, selectColumns(columns, isMetaField));
    Cursor<IndexedRecord> dataRecords;
    try {
      dataRecords =
          ParquetAvroReader.open(
              storage, original, schema, selectColumns(columns, isMetaField.negate()));
    } catch (RuntimeException e) {
      metaRecords.close();
      throw e;
    }
    return new Cursor<>() {
      @Override
      public @Nullable IndexedRecord next() {
        IndexedRecord metaRecord = metaRecords.next();
        IndexedRecord record = dataRecords.next();
        if (metaRecord != null && record != null) {
          for (int position : metaPositions) {
            record.put(position, metaRecord.get(position));
          }
        } else if (metaRecord != null || record != null) {
          throw IsomerException.createCorruptFileException(
              "bootstrapped file", original, "its row count differs from that of " + skeleton);
        }
        return record;
      }

      @Override
      public void close() {
        try (metaRecords) {
          dataRecords.close();
        }
      }
    };
  }

  private static List<Field> selectColumns(List<Field> columns, Predicate<Field> isRead) {
    return columns.stream()
        .map(column -> isRead.test(column) ? column : column.withPhysicalNames(List.of()))
        .toList();
  }
}
