package dev.isomer.hudi.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.testing.MemoryStorage;
import dev.isomer.testing.RecordingStorage;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HistoryReadCacheTest {
  private static final Location ROOT = Location.of("s3://lake/t");
  private static final Location TIMELINE = ROOT.resolve(".hoodie");

  private final MemoryStorage files = new MemoryStorage();
  private final RecordingStorage storage = new RecordingStorage(files);
  private final HistoryReadCache cache = new HistoryReadCache(storage, TIMELINE, TIMELINE);

  @BeforeEach
  void listTable() {
    createFile(".hoodie/1.commit", 1);
    createFile("p/a.parquet", 1);
    listNames(".hoodie");
    listNames("p");
  }

  @Test
  void repeatsNoRequestWhileTheTimelineIsUnchanged() {
    cache.readAllBytes(TIMELINE.resolve("1.commit"));
    listNames(".hoodie");
    storage.reset();

    assertThat(listNames("p")).containsExactly("a.parquet");
    assertThat(listNames(".hoodie")).containsExactly("1.commit");
    assertThat(cache.readAllBytes(TIMELINE.resolve("1.commit"))).hasSize(1);
    assertThat(cache.stat(ROOT.resolve("p/a.parquet"))).isPresent();
    assertThat(cache.stat(ROOT.resolve("p/b.parquet"))).isEmpty();
    assertThat(storage.getCalls()).isEmpty();
  }

  @Test
  void showsACleanThatStartedWhilePartitionsWereListed() {
    createFile(".hoodie/2.clean.requested", 1);

    assertThat(listNames(".hoodie")).contains("2.clean.requested");
  }

  @Test
  void discardsListingsWhenTheTimelineChanges() {
    listNames(".hoodie");
    createFile("p/b.parquet", 1);
    createFile(".hoodie/2.commit", 1);

    cache.expireTimeline();

    assertThat(listNames(".hoodie")).contains("2.commit");
    assertThat(listNames("p")).containsExactly("a.parquet", "b.parquet");
  }

  @Test
  void forwardsReadsBeyondItsCapacity() {
    createFile(".hoodie/2.commit", 9 << 20);
    storage.reset();

    cache.readAllBytes(TIMELINE.resolve("2.commit"));
    cache.readAllBytes(TIMELINE.resolve("2.commit"));

    assertThat(storage.getCalls()).hasSize(2);
  }

  private void createFile(String path, int size) {
    files.replaceFile(ROOT.resolve(path), Storage.ContentWriter.of(new byte[size]));
  }

  private List<String> listNames(String directory) {
    List<String> names = new ArrayList<>();
    cache
        .listDirectory(ROOT.resolve(directory), "")
        .drain(entry -> names.add(entry.location().getName()));
    return names;
  }
}
