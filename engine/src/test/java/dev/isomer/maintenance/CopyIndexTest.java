package dev.isomer.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.cache.CacheEntry;
import dev.isomer.common.cache.MetadataCache;
import dev.isomer.maintenance.CopyIndex.Copy;
import dev.isomer.model.Location;
import dev.isomer.model.Split;
import dev.isomer.model.file.FileKey;
import dev.isomer.model.file.ReplacementFileName;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyIndexTest {
  private static final int COPY_COUNT = 20_000;

  @TempDir Path directory;

  /** The index exceeds the 2 MiB that spill buckets keep in memory. */
  @Test
  void largeIndexIsReadBackOneBucketAtATime() {
    MetadataCache cache = new MetadataCache(directory);
    CacheEntry<Copy> entry = new CacheEntry<>(Location.of("/t"), "state", CopyIndex.CODEC);
    Location removedFile = Location.of("/t/7.parquet");
    try (CopyIndex index = new CopyIndex()) {
      for (int i = 0; i < COPY_COUNT; i++) {
        Location original = Location.of("/t/" + i + ".parquet");
        index.recordFileChange(original, Optional.of(original), 1, Instant.EPOCH);
        index.addWrittenCopy(
            Location.of(
                "/t/copies/" + new ReplacementFileName(FileKey.of(original), 0).newFileName()));
      }
      assertThat(index.hasRetiredCopies()).isFalse();
      index.recordFileChange(removedFile, Optional.empty(), 0, Instant.EPOCH);
      cache.writeValues(entry, index.listCopies());
    }

    try (CopyIndex index = new CopyIndex()) {
      assertThat(
              cache.readValues(
                  new CacheEntry<>(entry.key(), "other", CopyIndex.CODEC), index::addCopy))
          .isFalse();
      assertThat(cache.readValues(entry, index::addCopy)).isTrue();
      List<Copy> allCopies = new ArrayList<>();
      for (Split<Copy> split : index.listCopies()) {
        int previousCount = allCopies.size();
        split.open().drain(allCopies::add);
        assertThat(allCopies.size() - previousCount).isLessThan(COPY_COUNT / 100);
      }
      assertThat(allCopies)
          .hasSize(COPY_COUNT)
          .filteredOn(copy -> copy.retiredAt().isPresent())
          .extracting(Copy::original)
          .containsExactly(Optional.of(removedFile));
    }
  }
}
