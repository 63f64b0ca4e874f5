package dev.isomer.ducklake;

import dev.isomer.common.spill.SourceFileCodec;
import dev.isomer.common.spill.SpillFile;
import dev.isomer.common.spill.SpilledLocations;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.commit.CommitInfo;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.commit.FileChange;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.io.Storage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Copies one commit from the catalog to spill files, so that no transaction outlives the call. */
final class CommitReader implements AutoCloseable {
  private final SpillFile dataFiles = new SpillFile();
  private final SpillFile inlinedFiles = new SpillFile();
  private final SpilledLocations removedFiles = new SpilledLocations();
  private boolean addsFiles;
  private boolean changesFiles;

  private CommitReader() {}

  /** Without {@code previous}, returns the snapshot of {@code version}. The caller closes it. */
  static SourceCommit readCommit(
      Storage storage,
      DuckLakeTable table,
      Optional<TableVersion> previous,
      TableVersion version,
      String operationName)
      throws SQLException {
    CommitReader reader = new CommitReader();
    try {
      reader.spillChanges(table, previous, version);
      return reader.toCommit(storage, table, version, operationName);
    } catch (SQLException | RuntimeException e) {
      reader.close();
      throw e;
    }
  }

  private void spillChanges(
      DuckLakeTable table, Optional<TableVersion> previous, TableVersion version)
      throws SQLException {
    DataFileLister lister = new DataFileLister(table, version, this::addDataFile);
    if (previous.isEmpty()) {
      lister.listAllFiles(-1);
    } else {
      Snapshot previousSnapshot = previous.get().snapshot();
      if (version.hasSamePartitionColumns(previous.get())) {
        lister.listChangedFiles(previousSnapshot);
      } else {
        lister.listAllFiles(previousSnapshot.id());
      }
      DataFileLister.listRemovedFiles(
          table, previousSnapshot.id(), version.snapshot().id(), this::removeFile);
    }
    InlinedFiles.listChanges(table, previous, version, this::addInlinedChange);
  }

  private void addDataFile(DataFileEntry entry) {
    addsFiles |= entry.isNew();
    changesFiles |= !entry.isNew();
    dataFiles.append(entry.encode());
  }

  private void removeFile(Location file) {
    changesFiles = true;
    removedFiles.add(file);
  }

  private void addInlinedChange(FileChange change) {
    if (change instanceof FileChange.Added added) {
      addsFiles = true;
      inlinedFiles.append(
          SourceFileCodec.writeFile(new BinaryRecordWriter(256), added.file()).toByteArray());
    } else {
      removeFile(change.location());
    }
  }

  private SourceCommit toCommit(
      Storage storage, DuckLakeTable table, TableVersion version, String operationName) {
    List<Split<FileChange>> changes = new ArrayList<>();
    changes.addAll(
        Split.map(
            dataFiles.getSplits(),
            bytes -> DataFileEntry.decode(bytes).toFileChange(storage, version)));
    changes.addAll(
        Split.map(
            inlinedFiles.getSplits(),
            bytes ->
                new FileChange.Added(SourceFileCodec.readFile(new BinaryRecordReader(bytes)))));
    changes.addAll(Split.map(removedFiles.getSplits(), FileChange.Removed::new));
    CommitOperation operation =
        addsFiles
            ? (changesFiles ? CommitOperation.OVERWRITE : CommitOperation.APPEND)
            : (changesFiles ? CommitOperation.DELETE : CommitOperation.METADATA);
    Snapshot snapshot = version.snapshot();
    return new SourceCommit(
        new CommitInfo(snapshot.toPosition(table), snapshot.time(), operation, operationName),
        version.definition(),
        changes,
        this::close);
  }

  @Override
  public void close() {
    try (dataFiles;
        inlinedFiles) {
      removedFiles.close();
    }
  }
}
