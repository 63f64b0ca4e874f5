package dev.isomer.plugin;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.isomer.Isomer;
import dev.isomer.ProcessOptions;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.table.Options;
import dev.isomer.verify.Depth;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A format and a storage scheme that main code does not know work through every interface. */
@ExtendWith(TestPluginsExtension.class)
class PluginTest {
  private static final String TABLE = "blob+tls://container@account.example/orders";

  /** The branch main lists two data files, and the branch audit all four. */
  private static void createTable(Storage storage, Location root, Path tempDirectory) {
    for (int id = 0; id < 4; id++) {
      Location localFile = Location.of(tempDirectory.resolve(root.getName() + id));
      TestSources.writeRow(localFile, id);
      storage.replaceFile(
          root.resolve(id + ".parquet"),
          Storage.ContentWriter.of(TestSources.STORAGE.readAllBytes(localFile)));
    }
    Map.of("main", "0.parquet\n1.parquet", "audit", "0.parquet\n1.parquet\n2.parquet\n3.parquet")
        .forEach(
            (branch, files) ->
                storage.replaceFile(
                    root.resolve("_filelist/" + branch),
                    Storage.ContentWriter.of(files.getBytes(UTF_8))));
  }

  @Test
  void pluginsWorkThroughFlags(@TempDir Path directory) {
    createTable(BlobStoragePlugin.getStorage("flags"), Location.of(TABLE), directory);
    String arguments =
        " --to delta,iceberg --json --blob-region flags --filelist-branch audit --filelist-skip "
            + TABLE
            + "/3.parquet";

    runIsomer("sync blob://container@account.example/*" + arguments)
        .assertSucceeded("filelist", TABLE + "/_isomer/iceberg");
    assertThat(runIsomer("verify --rows " + TABLE + arguments).assertSucceeded().output())
        .containsPattern("\"rows\" ?: ?3");
    runIsomer("inspect " + TABLE + " --blob-region flags").assertSucceeded("hudi");
    runIsomer("sync " + TABLE + " --to delta").assertFailed("There is no table at " + TABLE);
  }

  @Test
  void pluginsWorkThroughConfigurationFile(@TempDir Path directory) throws IOException {
    createTable(BlobStoragePlugin.getStorage("yaml"), Location.of(TABLE), directory);
    createTable(TestSources.STORAGE, Location.of(directory.resolve("local")), directory);
    String yaml =
        """
        blob-region: yaml
        blob-token: %s
        defaults: {to: iceberg, filelist-branch: audit}
        tables:
          - %s
          - {table: local, from: filelist, filelist-skip: [local/0.parquet, local/1.parquet, local/2.parquet]}
        """;
    Path file = Files.writeString(directory.resolve("isomer.yaml"), yaml.formatted("valid", TABLE));

    runIsomer("sync --config " + file).assertSucceeded();
    assertThat(runIsomer("verify --rows --json --config " + file).assertSucceeded().output())
        .containsPattern("(?s)\"rows\" ?: ?4.*\"rows\" ?: ?1");

    Files.writeString(file, yaml.formatted("expired", TABLE));
    runIsomer("sync --config " + file).assertFailed("The blob token is invalid");
  }

  @Test
  void pluginsWorkThroughJavaApi(@TempDir Path directory) {
    createTable(BlobStoragePlugin.getStorage("java"), Location.of(TABLE), directory);
    Options options = Options.to("iceberg");
    Options auditOptions = options.with("filelist-branch", "audit");

    try (Isomer isomer = Isomer.create(ProcessOptions.defaults().with("blob-region", "java"))) {
      assertThat(isomer.formats()).contains("filelist");
      assertThat(isomer.sync(TABLE, options).targets().get(0).fileCounts().sharedCount())
          .isEqualTo(2);
      assertThat(isomer.sync(TABLE, auditOptions).targets().get(0).fileCounts().sharedCount())
          .isEqualTo(2);
      assertThat(isomer.verify(TABLE, auditOptions, Depth.ROWS).matches()).isTrue();
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> options.with("filelist-skip", ""))
        .withMessageContaining("--filelist-skip");
  }

  @Test
  void helpListsPluginOptionsButNoFlagForSecret() {
    String help =
        runIsomer("sync --help")
            .assertSucceeded(
                "--filelist-branch=NAME",
                "100%",
                "--blob-region=NAME",
                "ISOMER_BLOB_TOKEN",
                "delta, hudi, iceberg.")
            .output();
    assertThat(help).doesNotContain("--blob-token");
  }

  @Test
  void sourceOnlyFormatIsRefusedAsTarget(@TempDir Path directory) {
    new TestSources.DeltaTestSource(Location.of(directory)).appendRow();
    runIsomer("sync " + directory + " --to filelist")
        .assertRefused("filelist can only be a source");
  }

  @Test
  void unknownSchemeErrorListsInstalledSchemes() {
    runIsomer("sync other://bucket/orders --to iceberg")
        .assertFailed("no support for other:", "file:", "blob+tls:", "s3:", "abfss:", "gs:");
  }

  @Test
  void registryRejectsDuplicateNames() {
    assertThatIllegalStateException()
        .isThrownBy(() -> new PluginRegistry(List.of(new FileListFormat(), new FileListFormat())))
        .withMessageContaining("'filelist'");
  }
}
