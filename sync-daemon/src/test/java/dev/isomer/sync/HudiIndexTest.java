package dev.isomer.sync;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The files of a Hudi target's column-statistics index. Spark reads it in HudiTargetTest. */
class HudiIndexTest {
  @Test
  void indexFollowsTheListingUntilItsOptionIsReset(@TempDir Path table) {
    Path metaDirectory = table.resolve("_isomer/hudi/.hoodie");
    Path statistics = metaDirectory.resolve("metadata/column_stats");
    TestSources.writeRow(Location.of(table.resolve("first.parquet")), 0);
    runIsomer("sync " + table + " --from parquet --to hudi --hudi-index-columns id,absent")
        .assertSucceeded("Column absent is not indexed");

    // Two rewrites of the listing, after which its first slice is deleted.
    for (int i = 0; i < 64; i++) {
      TestSources.writeRow(Location.of(table.resolve(i + ".parquet")), i);
      runIsomer("sync " + table).assertSucceeded();
    }

    runIsomer("verify " + table).assertSucceeded();
    assertThat(statistics.toFile().list())
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(metaDirectory.resolve("metadata/files").toFile().list())
                .map(name -> name.replace("files-", "col-stats-"))
                .toList())
        .filteredOn(name -> name.endsWith(".hfile"))
        .hasSize(2);

    runIsomer("sync " + table + " --rebuild --reset hudi-index-columns").assertSucceeded();

    runIsomer("verify " + table).assertSucceeded();
    assertThat(metaDirectory.resolve("hoodie.properties")).content().doesNotContain("column_stats");
    assertThat(statistics.toFile().list()).isNullOrEmpty();
  }
}
