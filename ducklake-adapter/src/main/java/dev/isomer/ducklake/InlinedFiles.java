package dev.isomer.ducklake;

import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Presents inlined rows as files that do not exist: one for the live rows of each bucket and
 * partition. A file's name has a hash of its rows, so it is never reused for others.
 */
final class InlinedFiles {
  private static final Pattern FILE_NAME = Pattern.compile("ducklake-inlined-(\\d+)-(\\d+)-\\w+");

  private InlinedFiles() {}

  /** Passes the changes from {@code previous}, or from an empty table, to {@code version}. */
  static void listChanges(
      DuckLakeTable table,
      Optional<TableVersion> previous,
      TableVersion version,
      Consumer<FileChange> consumer)
      throws SQLException {
    long afterId =
        previous
            .filter(version::hasSamePartitionColumns)
            .map(old -> old.snapshot().id())
            .orElse(-1L);
    for (InlinedTable inlined : InlinedTable.loadTables(table)) {
      for (long bucketId : inlined.listChangedBuckets(afterId, version.snapshot().id())) {
        Bucket bucket = Bucket.load(table, inlined, bucketId);
        Map<Location, SourceFile> files = bucket.describeFiles(version);
        for (Location oldFile : previous.map(bucket::describeFiles).orElse(Map.of()).keySet()) {
          if (files.remove(oldFile) == null) {
            consumer.accept(new FileChange.Removed(oldFile));
          }
        }
        files.values().forEach(file -> consumer.accept(new FileChange.Added(file)));
      }
    }
  }

  /**
   * Finds the snapshot at which the bucket had the rows that the name of {@code file} stands for.
   */
  static List<List<@Nullable Object>> readRows(
      DuckLakeTable table, Location file, PartitionData partition, TableDefinition definition)
      throws SQLException {
    Matcher name = FILE_NAME.matcher(file.getName());
    for (InlinedTable inlined : InlinedTable.loadTables(table)) {
      if (name.matches() && inlined.getSchemaVersion() == Long.parseLong(name.group(1))) {
        Bucket bucket = Bucket.load(table, inlined, Long.parseLong(name.group(2)));
        for (long snapshotId : bucket.listSnapshotIds()) {
          List<InlinedTable.Row> rows =
              bucket.groupRows(snapshotId, partition.columnIds()).get(file);
          if (rows != null) {
            return rows.stream()
                .map(
                    row ->
                        ValueProjector.projectFields(
                            bucket.columns, row.values(), definition.getColumns()))
                .toList();
          }
        }
      }
    }
    throw new MissingFileException(file);
  }

  private record Bucket(Location fileNamePrefix, List<Field> columns, List<InlinedTable.Row> rows) {
    static Bucket load(DuckLakeTable table, InlinedTable inlined, long bucketId)
        throws SQLException {
      return new Bucket(
          table
              .directory()
              .resolve("ducklake-inlined-" + inlined.getSchemaVersion() + "-" + bucketId),
          inlined.loadColumns(),
          inlined.loadBucket(bucketId));
    }

    /** Newest first. */
    List<Long> listSnapshotIds() {
      return rows.stream()
          .flatMap(row -> Stream.of(row.beginSnapshotId(), row.endSnapshotId()))
          .distinct()
          .sorted(Comparator.reverseOrder())
          .toList();
    }

    Map<Location, SourceFile> describeFiles(TableVersion version) {
      TableDefinition definition = version.definition();
      Map<Location, SourceFile> files = new LinkedHashMap<>();
      groupRows(version.snapshot().id(), definition.partitionColumnIds())
          .forEach(
              (location, group) ->
                  files.put(
                      location,
                      new SourceFile(
                          location,
                          SourceFile.Content.LOG_RECORDS,
                          group.stream().mapToLong(InlinedTable.Row::sizeInBytes).sum(),
                          OptionalLong.of(group.size()),
                          new PartitionData(
                              definition.partitionColumnIds(),
                              ValueProjector.projectFields(
                                  columns, group.get(0).values(), definition.getPartitionFields())),
                          () -> ColumnStats.NONE,
                          Optional::empty)));
      return files;
    }

    Map<Location, List<InlinedTable.Row>> groupRows(
        long snapshotId, List<Integer> partitionColumnIds) {
      List<Field> partitionColumns =
          columns.stream().filter(column -> partitionColumnIds.contains(column.id())).toList();
      Map<Location, List<InlinedTable.Row>> groups = new LinkedHashMap<>();
      for (List<InlinedTable.Row> group :
          rows.stream()
              .filter(row -> row.isLive(snapshotId))
              .collect(
                  Collectors.groupingBy(
                      row -> ValueProjector.projectFields(columns, row.values(), partitionColumns)))
              .values()) {
        long hash =
            partitionColumnIds.hashCode() + group.stream().mapToLong(InlinedTable.Row::hash).sum();
        groups.put(Location.of(fileNamePrefix + "-" + HexFormat.of().toHexDigits(hash)), group);
      }
      return groups;
    }
  }
}
