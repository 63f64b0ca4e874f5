package dev.isomer.delta.read;

import static dev.isomer.delta.read.LogFixture.formatAddAction;
import static dev.isomer.delta.read.LogFixture.formatField;
import static dev.isomer.delta.read.LogFixture.formatMetadataAction;
import static dev.isomer.delta.read.LogFixture.formatStruct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.spi.format.CommitCoordinator;
import dev.isomer.spi.format.CommitCoordinator.RatifiedCommits;
import dev.isomer.spi.format.CommitCoordinator.StagedCommit;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table whose catalog ratifies its commits. Version 0 precedes the feature. */
class CatalogManagedTest {
  private static final String MANAGED_PROTOCOL =
      "{'protocol':{'minReaderVersion':3,'minWriterVersion':7,'readerFeatures':['catalogManaged'],"
          + "'writerFeatures':['catalogManaged','inCommitTimestamp']}}";

  @TempDir Path tempDirectory;
  private LogFixture table;
  private RatifiedCommits ratified = new RatifiedCommits(1, List.of());
  private TableSource source;

  @BeforeEach
  void createTable() {
    table = new LogFixture(tempDirectory);
    table.writeCommit(
        0,
        "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}",
        formatMetadataAction("t", formatStruct(formatField("id", "long")), "", ""),
        formatAddAction("v0"));
    table.writeCommit(1, MANAGED_PROTOCOL);
    CommitCoordinator coordinator = () -> ratified;
    source =
        table.format.openSource(
            TableLocator.of(table.root).withCoordinator(Optional.of(coordinator)),
            OptionValues.NONE);
  }

  private Path getStagedFile(String name) {
    return table.directory.resolve("_delta_log/_staged_commits").resolve(name);
  }

  private StagedCommit stageCommit(long version, String dataFile) throws IOException {
    String name = "%020d.%s.json".formatted(version, UUID.randomUUID());
    table.writeFile(getStagedFile(name), formatAddAction(dataFile));
    return new StagedCommit(version, name, Files.size(getStagedFile(name)), Instant.EPOCH);
  }

  private List<String> readFileNames() {
    return LogFixture.readLiveFiles(source).stream()
        .map(file -> file.location().getName())
        .toList();
  }

  private List<String> readFileNamesWithKernel(SourcePosition position) {
    List<String> names = new ArrayList<>();
    source
        .createReferenceReader(position)
        .orElseThrow()
        .listLiveFiles(file -> names.add(file.location().getName()), limitation -> {});
    return names;
  }

  @Test
  void readsOnlyRatifiedCommitsAsKernelDoes() throws IOException {
    SourcePosition upgraded = source.loadLatestPosition();
    stageCommit(3, "rejected");
    stageCommit(4, "proposed");
    table.writeCommit(2, formatAddAction("overridden"));
    table.writeCommit(4, formatAddAction("unratified"));
    ratified = new RatifiedCommits(3, List.of(stageCommit(3, "v3"), stageCommit(2, "v2")));

    SourcePosition latest = source.loadLatestPosition();

    assertThat(latest.version()).isEqualTo("3");
    assertThat(readFileNames()).containsExactlyInAnyOrder("v0", "v2", "v3");
    assertThat(readFileNamesWithKernel(latest)).containsExactlyInAnyOrder("v0", "v2", "v3");
    assertThat(readFileNamesWithKernel(upgraded)).containsExactly("v0");
    assertThat(readFileNamesWithKernel(source.getMigrationSource().findEarliestPosition(latest, 9)))
        .containsExactly("v0");
  }

  @Test
  void publishingKeepsThePositionAndReplayContinuesFromIt() throws IOException {
    StagedCommit commit = stageCommit(2, "v2");
    ratified = new RatifiedCommits(2, List.of(commit));
    SourcePosition staged = source.loadLatestPosition();
    Files.move(
        getStagedFile(commit.fileName()),
        table.directory.resolve("_delta_log/%020d.json".formatted(2)));
    ratified = new RatifiedCommits(2, List.of());
    assertThat(source.loadLatestPosition()).isEqualTo(staged);

    ratified = new RatifiedCommits(3, List.of(stageCommit(3, "v3")));
    List<String> replayedVersions = new ArrayList<>();
    source
        .replayCommits(staged, source.loadLatestPosition())
        .orElseThrow()
        .drain(
            replayed -> {
              try (replayed) {
                replayedVersions.add(replayed.info().position().version());
              }
            });

    assertThat(replayedVersions).containsExactly("3");
  }

  @Test
  void refusesTableByPathAndCoordinatorOfUnmanagedLog() {
    assertThatThrownBy(() -> table.openSource().loadLatestPosition())
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("unity:CATALOG.SCHEMA.TABLE");

    ratified = new RatifiedCommits(0, List.of());
    assertThatThrownBy(source::loadLatestPosition)
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("version 0 of its log is not catalogManaged");
  }

  @Test
  void reportsRatifiedCommitThatIsMissingOrOutsideTheLog() {
    ratified = new RatifiedCommits(2, List.of());
    assertThatThrownBy(source::loadLatestPosition)
        .hasMessageContaining("00000000000000000002.json is missing");

    ratified = new RatifiedCommits(2, List.of(new StagedCommit(2, "../2.json", 1, Instant.EPOCH)));
    assertThatThrownBy(source::loadLatestPosition)
        .hasMessageContaining("not the name of a staged commit");
  }
}
