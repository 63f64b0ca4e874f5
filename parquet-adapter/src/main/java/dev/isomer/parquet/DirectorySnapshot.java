package dev.isomer.parquet;

import dev.isomer.common.spill.SpillFile;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourcePosition;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The files of a directory at one position, reconstructed from a current listing. */
final class DirectorySnapshot implements AutoCloseable {
  private final SpillFile files = new SpillFile();
  private final FileSetDigest digest = new FileSetDigest();

  private DirectorySnapshot() {}

  /** Lists the files modified no later than {@code position}. The caller closes the result. */
  static DirectorySnapshot load(TableLayout layout, SourcePosition position) {
    long maxModificationTime = FileSetDigest.getMaxModificationTime(position);
    DirectorySnapshot snapshot = new DirectorySnapshot();
    try {
      layout.forEachFile(
          file -> {
            if (file.modificationTime() <= maxModificationTime) {
              snapshot.digest.addFile(file);
              snapshot.files.append(file.pack());
            }
          });
      return snapshot;
    } catch (RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  FileSetDigest getDigest() {
    return digest;
  }

  List<Split<DataFile>> getFiles(Predicate<DataFile> filter) {
    return Split.map(
        files.getSplits(),
        record -> Optional.of(DataFile.unpack(record)).filter(filter).orElse(null));
  }

  void forEachFile(Predicate<DataFile> filter, Consumer<DataFile> action) {
    Split.drain(getFiles(filter), action);
  }

  @Override
  public void close() {
    files.close();
  }
}
