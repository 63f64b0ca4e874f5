package dev.isomer.ducklake;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.hive.HivePaths;
import dev.isomer.common.jdbc.JdbcDatabase;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Cursor;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.commit.SourceFile;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.io.Storage;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A DuckLake table. Its location is a directory outside the lake's data path that holds only its
 * targets, because DuckLake deletes every unknown Parquet file in that path.
 */
final class DuckLakeSource implements TableSource, MigrationSource {
  /** Queries on the table within one transaction. */
  interface TableQuery<T> {
    T run(DuckLakeTable table) throws SQLException;
  }

  private final DuckLakeCatalog catalog;
  private final CatalogIdentifier identifier;
  private final Storage storage;
  private final Location dataPath;
  private final Location location;
  private volatile Location dataLocation;
  private @Nullable TableHistory history;
  private @Nullable SourcePosition latestPosition;

  /** The state of the catalog's file before {@link #latestPosition} was read. */
  private Optional<List<Storage.FileEntry>> fileState = Optional.empty();

  DuckLakeSource(DuckLakeCatalog catalog, CatalogIdentifier identifier, OptionValues options) {
    this.catalog = catalog;
    this.identifier = identifier;
    this.storage = catalog.context().storage();
    this.dataPath =
        runQueries(session -> DuckLakeSettings.load(session, catalog.address()))
            .resolveDataPath(options, storage);
    this.dataLocation = dataPath;
    // Named after the table, not after its directory: a renamed table keeps its directory, which a
    // new table with the old name then shares.
    this.location =
        DuckLakeSettings.resolveTargetDirectory(dataPath, options)
            .resolve(toDirectoryName(identifier.namespace()))
            .resolve(toDirectoryName(identifier.table()));
    DuckLakeSettings.requireOutside(dataPath, location, DuckLakeFormat.TARGET_DIRECTORY);
    loadLatestPosition();
  }

  /** Like DuckDB, folds the case of ASCII letters only. */
  private static String toDirectoryName(String name) {
    String folded =
        Pattern.compile("[A-Z]+")
            .matcher(name)
            .replaceAll(match -> match.group().toLowerCase(Locale.ROOT));
    return HivePaths.escapePathName(folded).replaceFirst("^\\.", "%2E");
  }

  private <T> T runQueries(JdbcDatabase.Transaction<T> transaction) {
    return catalog
        .database()
        .runQueries(
            "read the DuckLake table " + identifier.namespace() + "." + identifier.table(),
            session -> {
              try {
                return transaction.run(session);
              } catch (IllegalArgumentException | DateTimeException e) {
                throw new SQLException("the catalog has an invalid value: " + e.getMessage(), e);
              }
            });
  }

  /** Thread-safe. */
  <T> T queryTable(TableQuery<T> query) {
    return runQueries(
        session ->
            query.run(
                DuckLakeTable.load(
                    session,
                    DuckLakeSettings.load(session, catalog.address()),
                    dataPath,
                    identifier)));
  }

  TableHistory refreshHistory(DuckLakeTable table) throws SQLException {
    history = TableHistory.load(table, history);
    return history;
  }

  MissingFileException createExpiredException(SourcePosition position) {
    return new MissingFileException(
        dataLocation,
        "The catalog no longer lists the files of %s at snapshot %s, after a compaction, a flush or an expiry."
            .formatted(identifier, position.version()),
        "Sync the table, which moves its targets to the latest snapshot.");
  }

  @Override
  public Location getLocation() {
    return location;
  }

  @Override
  public Location getDataLocation() {
    return dataLocation;
  }

  @Override
  public boolean isTarget() {
    return false;
  }

  @Override
  public SourcePosition loadLatestPosition() {
    Optional<List<Storage.FileEntry>> currentState = catalog.loadFileState();
    if (latestPosition == null || currentState.isEmpty() || !currentState.equals(fileState)) {
      latestPosition =
          queryTable(
              table -> {
                dataLocation = table.directory();
                return refreshHistory(table).latest().toPosition(table);
              });
      fileState = currentState;
    }
    return latestPosition;
  }

  @Override
  public SourceCommit readSnapshot(SourcePosition position) {
    return queryTable(
        table -> {
          Snapshot snapshot =
              refreshHistory(table)
                  .findSnapshot(table, position)
                  .orElseThrow(() -> createExpiredException(position));
          return CommitReader.readCommit(
              storage, table, Optional.empty(), TableVersion.load(table, snapshot), "snapshot");
        });
  }

  @Override
  public Optional<Cursor<SourceCommit>> replayCommits(SourcePosition from, SourcePosition to) {
    CommitCursor cursor = new CommitCursor(this, storage, from, to);
    return cursor.tryLoadCommits() ? Optional.of(cursor) : Optional.empty();
  }

  /** Cleanup may delete the files that a compaction or an expiry released at any time. */
  @Override
  public Instant getRetentionCutoff(Instant now) {
    return requireNonNull(history).earliest().time();
  }

  @Override
  public Cursor<List<@Nullable Object>> readRows(
      Location file,
      SourceFile.Content content,
      PartitionData partition,
      TableDefinition definition) {
    if (content == SourceFile.Content.LOG_RECORDS) {
      return Cursor.of(
          queryTable(table -> InlinedFiles.readRows(table, file, partition, definition)));
    }
    NameMapping mapping =
        queryTable(table -> DataFileLister.loadMapping(table, file))
            .orElseThrow(() -> new MissingFileException(file));
    return RowReader.open(
        storage,
        file,
        TableDefinition.fromColumns(mapping.applyNames(definition.getColumns())),
        partition);
  }

  @Override
  public MigrationSource getMigrationSource() {
    return this;
  }

  @Override
  public SourcePosition findEarliestPosition(SourcePosition head, long maxVersions) {
    return queryTable(
        table -> {
          long earliestId = refreshHistory(table).earliest().id();
          long headId = Long.parseLong(head.version());
          if (earliestId > headId) {
            return head;
          }
          Deque<Long> snapshotIds = new ArrayDeque<>(List.of(earliestId));
          TableHistory.forEachChange(
              table,
              earliestId,
              headId,
              (snapshotId, kinds) -> {
                if (snapshotIds.size() >= maxVersions) {
                  snapshotIds.removeFirst();
                }
                snapshotIds.addLast(snapshotId);
              });
          return TableHistory.requireSnapshot(table, snapshotIds.getFirst()).toPosition(table);
        });
  }

  @Override
  public void close() {}
}
