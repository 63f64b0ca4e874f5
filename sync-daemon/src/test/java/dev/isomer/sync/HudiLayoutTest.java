package dev.isomer.sync;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a Hudi target on a disk has its base path. */
class HudiLayoutTest {
  @TempDir Path directory;
  private Path table;
  private TestSources.DeltaTestSource source;

  @BeforeEach
  void createSource() {
    table = directory.resolve("t");
    source = new TestSources.DeltaTestSource(Location.of(table));
    source.addPartitions(List.of("a"));
  }

  private static List<Path> findFiles(Path root, String suffix) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(path -> path.toString().endsWith(suffix)).toList();
    }
  }

  @Test
  void linksAvoidParquetGlobsAndSurviveMove() throws IOException {
    List<Path> dataFiles = findFiles(table, ".parquet");
    runIsomer("sync " + table + " --to hudi").assertSucceeded(table + "/_isomer/hudi");
    assertThat(table.resolve(".hoodie")).doesNotExist();
    assertThat(findFiles(table, ".parquet")).isEqualTo(dataFiles);

    Path moved = Files.move(table, directory.resolve("moved"));
    assertThat(findFiles(moved, ".link").get(0).toRealPath())
        .isEqualTo(findFiles(moved, ".parquet").get(0).toRealPath());
  }

  @Test
  void outputDirectoryIsSharedWithTheIcebergTarget() throws IOException {
    Path output = directory.resolve("output");
    String arguments = table + " --to hudi,iceberg --output " + output;
    runIsomer("sync " + arguments).assertSucceeded(output + "/_isomer/hudi");
    assertThat(table.resolve("_isomer").toFile().list()).containsExactly("options.json");
    assertThat(findFiles(output, ".link").get(0).toRealPath())
        .isEqualTo(findFiles(table, ".parquet").get(0).toRealPath());
    runIsomer("verify --rows " + arguments).assertSucceeded();
  }

  @Test
  void missingLinkIsReportedAndRestored() throws IOException {
    runIsomer("sync " + table + " --to hudi").assertSucceeded();
    Files.delete(findFiles(table, ".link").get(0));
    runIsomer("verify " + table).assertExitCode(4, ".link is missing");
    runIsomer("sync " + table + " --to hudi").assertSucceeded("up-to-date");
    runIsomer("verify " + table).assertSucceeded();
  }

  @Test
  void colocationOptionDoesNotAbandonALinkedTarget() {
    runIsomer("sync " + table + " --to hudi").assertSucceeded();
    runIsomer("sync " + table + " --to hudi --hudi-in-place")
        .assertRefused("already has a Hudi target");
  }

  @Test
  void colocatedTargetContinuesAndGainsTheReaderVersionCheck() throws IOException {
    runIsomer("sync " + table + " --to hudi --hudi-in-place").assertSucceeded();
    Path properties = table.resolve(".hoodie/hoodie.properties");
    Files.write(
        properties,
        Files.readAllLines(properties).stream()
            .filter(line -> !line.contains("bootstrap"))
            .toList());
    runIsomer("sync " + table + " --to hudi").assertSucceeded("up-to-date");
    assertThat(properties).content().doesNotContain("bootstrap");

    source.addPartitions(List.of("b"));
    runIsomer("sync " + table + " --to hudi").assertSucceeded("synced");
    assertThat(properties).content().contains("index.class=dev.isomer.RequiresHudi_1_2");
    assertThat(findFiles(table, ".link")).isEmpty();
    runIsomer("verify --rows " + table).assertSucceeded();
  }
}
