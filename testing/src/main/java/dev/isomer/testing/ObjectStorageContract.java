package dev.isomer.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The contract tests of object stores, in addition to those of every storage. */
public abstract class ObjectStorageContract extends StorageContract {
  @AfterEach
  void closeStorage() {
    getStorage().close();
  }

  @Test
  void listsMultiplePages() {
    List<Location> files =
        IntStream.range(0, 1_010).mapToObj(i -> getRoot().resolve("%04d".formatted(i))).toList();
    new ParallelExecutor().forEach(files, 4, file -> getStorage().replaceFile(file, out -> {}));

    List<Location> listed = new ArrayList<>();
    getStorage().listDirectory(getRoot(), "0002").drain(entry -> listed.add(entry.location()));
    assertThat(listed).isEqualTo(files.subList(3, files.size()));
  }

  @Test
  void writesFileOfMultipleParts() throws IOException {
    Location file = getRoot().resolve("p=a b+c%2F/large");
    byte[] bytes = new byte[(16 << 20) + 5];
    new Random(1).nextBytes(bytes);
    try (OutputStream out = getStorage().createFile(file)) {
      out.write(bytes);
    }

    assertThat(Arrays.equals(getStorage().readAllBytes(file), bytes)).isTrue();
    try (InputStream partlyRead = getStorage().openStream(file, 1)) {
      assertThat(partlyRead.read()).isEqualTo(bytes[1] & 0xff);
    }
    assertThat(getStorage().readRange(file, bytes.length - 2, 1)[0])
        .isEqualTo(bytes[bytes.length - 2]);
  }
}
