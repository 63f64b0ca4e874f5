package dev.isomer.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.app.Main;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.table.CatalogRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalSyncClassLoadingTest {
  @Test
  void localDeltaToIcebergSyncLoadsNoFormatOrCloudLibrary(@TempDir Path directory)
      throws Exception {
    TestSources.DeltaTestSource table =
        new TestSources.DeltaTestSource(Location.of(directory.resolve("orders")));
    table.appendRow();
    Path log = directory.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-verbose:class",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "sync",
                table.root.toString(),
                "--to",
                "iceberg")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();

    assertThat(process.waitFor()).isZero();
    assertThat(Files.readAllLines(log))
        .anyMatch(line -> line.contains(CatalogRegistry.class.getName()))
        .noneMatch(
            line ->
                Stream.of(
                        " software.amazon.",
                        " com.azure.",
                        " com.google.api.",
                        " com.google.auth.",
                        " reactor.",
                        " dev.isomer.cloud.ObjectStorage",
                        " io.javalin.",
                        " org.eclipse.jetty.",
                        " kotlin.",
                        " com.samskivert.",
                        " org.apache.commons.text.",
                        " org.apache.hudi.",
                        " io.delta.",
                        " dev.isomer.delta.reference.",
                        " dev.isomer.iceberg.reference.",
                        " org.apache.iceberg.")
                    .anyMatch(line::contains));
  }
}
