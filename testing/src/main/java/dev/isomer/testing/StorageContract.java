package dev.isomer.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.io.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The contract tests that every {@link Storage} must pass. */
public abstract class StorageContract {
  protected abstract Storage getStorage();

  /** An empty directory, the same throughout one test. */
  protected abstract Location getRoot();

  private Location writeFile(String path, String text) {
    Location file = getRoot().resolve(path);
    getStorage().replaceFile(file, Storage.ContentWriter.of(text.getBytes(UTF_8)));
    return file;
  }

  private List<String> listNames(Location directory, String startAfter) {
    List<String> names = new ArrayList<>();
    getStorage()
        .listDirectory(directory, startAfter)
        .drain(entry -> names.add(entry.location().getName() + (entry.isDirectory() ? "/" : "")));
    return names;
  }

  @Test
  void readsFilesRangesAndTails() throws IOException {
    Location file = getRoot().resolve("a/b/file");
    try (OutputStream out = getStorage().createFile(file)) {
      out.write("0123456789".getBytes(UTF_8));
    }

    assertThat(getStorage().readAllBytes(file)).asString(UTF_8).isEqualTo("0123456789");
    assertThat(getStorage().readRange(file, 2, 3)).asString(UTF_8).isEqualTo("234");
    assertThat(getStorage().openStream(file, 7)).hasContent("789");
    assertThat(getStorage().stat(file).orElseThrow().size()).isEqualTo(10);
    Storage.TailBytes tail = getStorage().readTail(file, 4);
    assertThat(UTF_8.decode(tail.bytes()).toString()).isEqualTo("6789");
    assertThat(tail.fileSize()).isEqualTo(10);
    assertThat(getStorage().readTail(file, 100).bytes().remaining()).isEqualTo(10);
  }

  @Test
  void readTailReturnsSameBytesForAnyExpectedSize() {
    Location file = writeFile("file", "0123456789");

    for (long expectedSize : List.of(0L, 3L, 9L, 10L, 11L, 1_000L)) {
      Storage.TailBytes tail = getStorage().readTail(file, 4, expectedSize);
      assertThat(UTF_8.decode(tail.bytes()).toString()).isEqualTo("6789");
      assertThat(tail.fileSize()).isEqualTo(10);
      assertThat(getStorage().readTail(file, 12, expectedSize).bytes().remaining()).isEqualTo(10);
    }
  }

  @Test
  void readsEmptyFile() {
    Location file = writeFile("empty", "");

    assertThat(getStorage().readAllBytes(file)).isEmpty();
    assertThat(getStorage().readTail(file, 8).fileSize()).isZero();
  }

  @Test
  void readRangeReportsShortFileAsCorrupt() {
    Location file = writeFile("short", "abc");

    assertThatThrownBy(() -> getStorage().readRange(file, 1, 5))
        .hasMessageContaining(file + " is corrupt");
    assertThatThrownBy(() -> getStorage().readRange(file, 9, 5))
        .hasMessageContaining(file + " is corrupt");
  }

  @Test
  void reportsMissingFiles() {
    Location absent = getRoot().resolve("no/such");
    Location belowFile = writeFile("file", "x").resolve("below/it");

    for (Location file : List.of(absent, belowFile)) {
      assertThat(getStorage().stat(file)).isEmpty();
      assertThat(getStorage().hasEntries(file)).isFalse();
      assertThat(listNames(file, "")).isEmpty();
      assertThatThrownBy(() -> getStorage().readAllBytes(file))
          .isInstanceOf(MissingFileException.class);
      assertThatThrownBy(() -> getStorage().readTail(file, 8))
          .isInstanceOf(MissingFileException.class);
    }
    getStorage().deleteFile(absent);
  }

  @Test
  void deleteFilesDeletesExactlyTheListedFiles() {
    writeFile("a", "x");
    getStorage().deleteFiles(List.of());
    getStorage()
        .deleteFiles(
            List.of(writeFile("a <&> é", "x"), getRoot().resolve("absent"), writeFile("b", "x")));
    assertThat(listNames(getRoot(), "")).containsExactly("a");
  }

  @Test
  void listsOneLevelInOrder() {
    for (String path : List.of("t/v9", "t/v10", "t/sub/deep", "t/sub-a", "t/a", "tt/other")) {
      writeFile(path, "x");
    }
    Location directory = getRoot().resolve("t");

    assertThat(listNames(directory, "")).containsExactly("a", "sub/", "sub-a", "v10", "v9");
    assertThat(listNames(directory, "sub")).containsExactly("sub-a", "v10", "v9");
    assertThat(listNames(directory, "v10")).containsExactly("v9");
    assertThat(getStorage().hasEntries(directory)).isTrue();
    assertThat(getStorage().stat(directory)).isEmpty();
  }

  @Test
  void preservesSpecialCharactersInNames() {
    String name = "p=a b+c%2F5%25#?é";
    Location file = writeFile(name + "/f", "x");

    assertThat(listNames(getRoot(), "")).containsExactly(name + "/");
    assertThat(getStorage().readAllBytes(file)).asString(UTF_8).isEqualTo("x");
  }

  @Test
  void replacesAndDeletes() {
    writeFile("f", "old");
    Location file = writeFile("f", "new");
    assertThat(getStorage().readAllBytes(file)).asString(UTF_8).isEqualTo("new");

    getStorage().deleteFile(file);
    assertThat(listNames(getRoot(), "")).isEmpty();
  }

  @Test
  void createIfAbsentSucceedsForExactlyOneConcurrentWriter() {
    Location file = getRoot().resolve("log/commit");
    List<String> writers = IntStream.range(0, 8).mapToObj(i -> "writer " + i).toList();

    List<Boolean> results =
        new ParallelExecutor()
            .map(
                writers,
                writers.size(),
                name ->
                    getStorage()
                        .createIfAbsent(file, Storage.ContentWriter.of(name.getBytes(UTF_8))));

    assertThat(results).containsOnlyOnce(true);
    assertThat(getStorage().readAllBytes(file))
        .asString(UTF_8)
        .isEqualTo(writers.get(results.indexOf(true)));
    assertThat(listNames(file.getParent(), "")).containsExactly("commit");
  }

  @Test
  void createIfAbsentPublishesNothingIfContentFails() {
    Storage.ContentWriter failingContent =
        out -> {
          out.write(1);
          throw new IllegalStateException("broken");
        };

    assertThatThrownBy(() -> getStorage().createIfAbsent(getRoot().resolve("f"), failingContent))
        .hasMessageContaining("broken");
    assertThat(listNames(getRoot(), "")).isEmpty();
  }
}
