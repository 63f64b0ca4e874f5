package dev.isomer.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.Isomer;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.option.ByteSize;
import dev.isomer.storage.LocalStorage;
import dev.isomer.table.Options;
import dev.isomer.testing.RecordingStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A Hudi target needs a copy of every file whose partition directory name differs from the one Hudi
 * would use.
 */
class CopyLimitCheckerTest {
  @TempDir Path directory;
  private final RecordingStorage storage = new RecordingStorage(new LocalStorage());
  private TestSources.DeltaTestSource table;
  private long fileSize;

  @BeforeEach
  void createTable() {
    table = new TestSources.DeltaTestSource(Location.of(directory));
    table.addPartitions(List.of("a#"));
    fileSize = storage.stat(table.root.resolve("day=a#/rows.parquet")).orElseThrow().size();
  }

  private TargetResult syncWithLimit(long copyLimit) {
    Options options = Options.to("hudi").withCopyLimit(copyLimit);
    return Isomer.create(storage).sync(table.root.toString(), options).targets().get(0);
  }

  @Test
  void refusalPrecedesCopyingAndReportsRequiredSize() {
    assertThat(syncWithLimit(fileSize - 1).error().orElseThrow())
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("--copy-limit " + ByteSize.format(fileSize));
    assertThat(storage.getWrites()).isEmpty();
  }

  @Test
  void limitAndReportCountWrittenBytes() throws IOException {
    // The copy also stores the partition column, so it is larger than the original.
    TargetResult refused = syncWithLimit(fileSize);
    assertThat(refused.status()).isEqualTo(TargetResult.Status.REFUSED);
    assertThat(listCopies()).isEmpty();

    FileCounts.CopyCounts copies = syncWithLimit(2 * fileSize).fileCounts().getTotalCopies();
    long copySize = Files.size(listCopies().get(0));
    assertThat(copySize).isGreaterThan(fileSize);
    assertThat(copies).isEqualTo(new FileCounts.CopyCounts(1, copySize));
    assertThat(refused.error().orElseThrow())
        .hasMessageContaining("--copy-limit " + ByteSize.format(copySize));
  }

  private List<Path> listCopies() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(file -> file.toString().matches(".*/isomer-[^/]*\\.parquet")).toList();
    }
  }

  @Test
  void onlyLiveCopiesCauseRefusal() {
    long copySize = syncWithLimit(2 * fileSize).fileCounts().getTotalCopies().sizeInBytes();
    table.addPartitions(List.of("b#"));
    assertThat(syncWithLimit(copySize).status()).isEqualTo(TargetResult.Status.REFUSED);

    table.removePartitions(List.of("a#"));
    assertThat(syncWithLimit(copySize).status()).isEqualTo(TargetResult.Status.SYNCED);
  }

  @Test
  void backlogSkipsVersionsWhoseSupersededCopiesExceedLimit() {
    table.removePartitions(List.of("a#"));
    syncWithLimit(0);

    commitShortLivedFiles(List.of("b#", "c#"));
    TargetResult replayed = syncWithLimit(2 * fileSize);
    assertThat(replayed.fileCounts().getTotalCopies().fileCount()).isEqualTo(2);

    commitShortLivedFiles(List.of("d#", "e#", "f#"));
    table.addPartitions(List.of("g#"));
    TargetResult merged = syncWithLimit(2 * fileSize);
    assertThat(merged.status()).isEqualTo(TargetResult.Status.SYNCED);
    assertThat(merged.fileCounts().getTotalCopies().fileCount()).isEqualTo(1);
  }

  @Test
  void oldestRetiredCopiesAreDeletedOverLimit() throws IOException {
    long copySize = syncWithLimit(2 * fileSize).fileCounts().getTotalCopies().sizeInBytes();
    Path oldestCopy = listCopies().get(0);
    table.addPartitions(List.of("b#"));
    table.removePartitions(List.of("a#"));
    syncWithLimit(3 * copySize);
    table.addPartitions(List.of("c#"));
    table.removePartitions(List.of("b#"));
    syncWithLimit(3 * copySize);
    assertThat(listCopies()).hasSize(3);

    table.addPartitions(List.of("d#"));
    assertThat(syncWithLimit(3 * copySize).status()).isEqualTo(TargetResult.Status.SYNCED);

    assertThat(listCopies()).hasSize(3).doesNotContain(oldestCopy);
  }

  private void commitShortLivedFiles(List<String> days) {
    for (String day : days) {
      table.addPartitions(List.of(day));
      table.removePartitions(List.of(day));
    }
  }

  @Test
  void zeroLimitRefusesCopyForIntermediateVersion() {
    table.removePartitions(List.of("a#"));
    assertThat(syncWithLimit(0).status()).isEqualTo(TargetResult.Status.SYNCED);

    table.addPartitions(List.of("b#"));
    table.removePartitions(List.of("b#"));
    TargetResult result = syncWithLimit(0);
    assertThat(result.status()).isEqualTo(TargetResult.Status.SYNCED);
    assertThat(result.fileCounts().getTotalCopies().fileCount()).isZero();
    assertThat(storage.getWrites()).noneMatch(call -> call.toString().contains(".parquet"));
  }
}
