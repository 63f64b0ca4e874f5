package dev.isomer.faults;

import static dev.isomer.faults.SeededRunner.STORAGE;
import static dev.isomer.fixtures.CommandResult.runIsomer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.model.Location;
import dev.isomer.model.file.FileKey;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.spi.storage.ForwardingStorage.RequestType;
import dev.isomer.sync.TargetResult;
import dev.isomer.testing.FakeAzure.AccountKind;
import dev.isomer.testing.MemoryStorage;
import dev.isomer.testing.RecordingStorage;
import dev.isomer.testing.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What differs between the stores: spellings, requests and OneLake's virtual metadata. */
class CloudStorageTest {
  @TempDir Path tempDirectory;

  /** Returns {@code root}, which is in the default Azure account, with another scheme and host. */
  private static Location replaceRoot(Location root, String rootUri) {
    return Location.of(rootUri).resolve(root.getKey());
  }

  @ParameterizedTest
  @EnumSource
  void everySpellingOfAzureTableContinuesItsTarget(FormatPair pair) {
    SourceFixture table = pair.createSource(STORAGE, TestStore.AZURE.newDirectory(tempDirectory));
    pair.syncOrThrow(table);
    for (String rootUri : List.of("wasbs://lake@flat.blob.core.windows.net", "az://lake")) {
      Location root = replaceRoot(table.root, rootUri);
      assertThat(root).isEqualTo(table.root).hasToString(rootUri + "/" + root.getKey());
      assertThat(FileKey.of(root)).isEqualTo(FileKey.of(table.root));
      assertThat(pair.sync(STORAGE, root).status()).isEqualTo(TargetResult.Status.UP_TO_DATE);

      table.appendCommits(1);
      runIsomer("sync " + root + " --json").assertSucceeded("incremental");
      runIsomer("verify " + root + " --rows").assertSucceeded();
    }
    pair.assertConverges(table.appendCommits(1));
  }

  @Test
  void icebergMetadataKeepsUsersSpelling() throws IOException {
    Location root = TestStore.AZURE.newDirectory(tempDirectory);
    FormatPair.DELTA_TO_ICEBERG.createSource(STORAGE, root);
    Location spelledRoot = replaceRoot(root, "wasbs://lake@flat.blob.core.windows.net");
    runIsomer("sync " + spelledRoot + " --to iceberg").assertSucceeded();

    List<String> paths = new ArrayList<>();
    for (Location file : SourceFixture.listFilesRecursively(STORAGE, root.resolve("_isomer"))) {
      String content = "";
      if (file.getName().endsWith(".metadata.json")) {
        content = new String(STORAGE.readAllBytes(file), UTF_8);
      } else if (file.getName().endsWith(".avro")) {
        try (DataFileStream<Object> records =
            new DataFileStream<>(STORAGE.openStream(file, 0), new GenericDatumReader<>())) {
          for (Object record : records) {
            content += record;
          }
        }
      }
      Pattern.compile("\\w+://[^\"]*")
          .matcher(content)
          .results()
          .forEach(m -> paths.add(m.group()));
    }
    assertThat(paths)
        .contains(spelledRoot + "/p=a/0.parquet")
        .allMatch(path -> path.startsWith(spelledRoot.toString()));
  }

  @Test
  void deltaRemoveActionMatchesFileInAnotherSpelling() {
    Location root = TestStore.AZURE.newDirectory(tempDirectory);
    SourceFixture table = new DeltaSourceFixture(STORAGE, root).appendCommits(1);
    FormatPair.DELTA_TO_ICEBERG.syncOrThrow(table);
    table.writeFile(
        "_delta_log/%020d.json".formatted(1),
        "{'remove':{'path':'%s/p=a/0.parquet','dataChange':true}}\n"
            .formatted(replaceRoot(root, "wasbs://lake@flat.blob.core.windows.net")));
    table.idsByVersion.add(List.of());

    FormatPair.DELTA_TO_ICEBERG.syncOrThrow(table);
    FormatPair.DELTA_TO_ICEBERG.assertReadsCompleteVersion(table, 1);
  }

  @ParameterizedTest
  @CsvSource({
    "HUDI_TO_ICEBERG, AZURE, GCS",
    "DELTA_TO_ICEBERG, GCS, S3",
    "ICEBERG_TO_DELTA, S3, AZURE",
    "DELTA_TO_ICEBERG, AZURE, LOCAL"
  })
  void outputCanBeOnAnotherStore(FormatPair pair, TestStore sourceStore, TestStore outputStore) {
    SourceFixture table = pair.createSource(STORAGE, sourceStore.newDirectory(tempDirectory));
    Location output = outputStore.newDirectory(tempDirectory);
    String arguments =
        " %s --to %s --output %s --delta-in-output"
            .formatted(table.root, pair.targetFormat, output);

    runIsomer("sync" + arguments).assertSucceeded(output.toString());
    table.appendCommits(1);
    runIsomer("sync --json" + arguments).assertSucceeded("incremental");
    runIsomer("verify --rows" + arguments).assertSucceeded(table.getLatestIds().size() + " rows");
    runIsomer("remove" + arguments).assertSucceeded("removed");
    assertThat(STORAGE.hasEntries(output)).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"AZURE_HIERARCHICAL", "GCS"})
  void discoversInspectsAndCutsOver(TestStore store) {
    Location root = store.newDirectory(tempDirectory).resolve("orders");
    FormatPair.DELTA_TO_ICEBERG.createSource(STORAGE, root);
    Location report = root.getParent().resolve("report.html");

    runIsomer("sync " + root.getParent() + "/* --to iceberg").assertSucceeded("synced");
    runIsomer("inspect " + root).assertSucceeded(root + "/_isomer/iceberg");
    runIsomer(
            "migrate "
                + root
                + " --to iceberg --rows --cutover --writers-stopped --report "
                + report)
        .assertSucceeded("cut-over");
    assertThat(STORAGE.stat(report)).isPresent();
  }

  /** Each plugin's own tests show that a call is one request. */
  @ParameterizedTest
  @EnumSource(names = {"DELTA_TO_ICEBERG", "ICEBERG_TO_DELTA"})
  void syncsMakeSameCallsOnEveryStore(FormatPair pair) {
    List<Map<RequestType, Long>> expectedCounts = countCalls(pair, TestStore.S3);
    assertThat(expectedCounts.get(2).keySet()).isNotEmpty().noneMatch(RequestType::isWrite);
    for (TestStore store : List.of(TestStore.LOCAL, TestStore.AZURE, TestStore.GCS)) {
      assertThat(countCalls(pair, store)).as("%s", store).isEqualTo(expectedCounts);
    }
  }

  /** Returns the calls of a first, an incremental and an idle sync. */
  private List<Map<RequestType, Long>> countCalls(FormatPair pair, TestStore store) {
    SourceFixture table = pair.createSource(STORAGE, store.newDirectory(tempDirectory));
    List<Map<RequestType, Long>> counts = new ArrayList<>();
    for (int commitCount : List.of(0, 1, 0)) {
      RecordingStorage storage = new RecordingStorage(STORAGE);
      assertThat(pair.sync(storage, table.appendCommits(commitCount).root).error()).isEmpty();
      counts.add(
          storage.getCalls().stream()
              .collect(
                  Collectors.groupingBy(
                      RecordingStorage.StorageCall::request, Collectors.counting())));
    }
    return counts;
  }

  @Test
  void footerIsReadWithExpectedFileSize() {
    SourceFixture table =
        FormatPair.DELTA_TO_ICEBERG.createSource(
            new MemoryStorage(), TestStore.LOCAL.newDirectory(tempDirectory));
    List<Long> sizeErrors = new CopyOnWriteArrayList<>();
    Storage storage =
        new ForwardingStorage() {
          @Override
          protected Storage getDelegate(Location location) {
            return table.storage;
          }

          @Override
          public TailBytes readTail(Location file, int length, long expectedSize) {
            TailBytes tail = super.readTail(file, length, expectedSize);
            sizeErrors.add(tail.fileSize() - expectedSize);
            return tail;
          }
        };

    assertThat(FormatPair.DELTA_TO_ICEBERG.sync(storage, table.root).error()).isEmpty();
    assertThat(sizeErrors).hasSizeGreaterThanOrEqualTo(2).containsOnly(0L);
  }

  @ParameterizedTest
  @CsvSource({
    "DELTA_TO_ICEBERG, ICEBERG_TO_DELTA, metadata",
    "ICEBERG_TO_DELTA, DELTA_TO_ICEBERG, _delta_log"
  })
  void virtualMetadataIsNeitherSourceNorWritten(
      FormatPair pair, FormatPair reversePair, String virtualDirectory) {
    Location root =
        Location.of(TestStore.getContainerUri(AccountKind.ONELAKE))
            .resolve("sales.Lakehouse/Tables/dbo/" + UUID.randomUUID());
    SourceFixture table = pair.createSource(STORAGE, root);
    // Stale metadata of the other format, whose marker comes last, since it makes it read-only.
    reversePair.createSource(STORAGE, root);
    STORAGE.replaceFile(
        root.resolve(virtualDirectory + "/latest_conversion_log.txt"), out -> out.write(1));
    table.appendCommits(1);

    runIsomer("sync " + root + " --to hudi --hudi-in-place").assertSucceeded();
    runIsomer("verify " + root + " --rows").assertSucceeded(table.getLatestIds().size() + " rows");
    runIsomer("sync " + root + " --to hudi --from " + pair.targetFormat)
        .assertFailed("not a table");
    if (pair.targetFormat.equals("delta")) {
      runIsomer("sync " + root + " --to delta").assertRefused("virtual metadata", "--output");
    } else {
      runIsomer("sync " + root + " --to iceberg").assertSucceeded("_isomer/iceberg");
    }
  }
}
