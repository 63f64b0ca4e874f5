package dev.isomer.options;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A Delta target outside its source's directory. */
class DeltaInOutputTest {
  @TempDir Path directory;

  @Test
  void syncsVerifiesAndRemovesTargetWithStoredOptions() {
    Path table = directory.resolve("events");
    Path output = directory.resolve("target");
    TestSources.HudiTestSource source = new TestSources.HudiTestSource(Location.of(table));
    String sync = "sync " + table + " --to delta --delta-in-output";
    runIsomer(sync).assertRefused("needs an --output");
    runIsomer(sync + " --output " + directory).assertRefused("does not hold the source");
    runIsomer(sync + " --output " + output + " --readers delta-rs")
        .assertRefused("outside the target's directory");

    runIsomer(sync + " --output " + output).assertSucceeded(output.toString());
    source.appendRow();
    runIsomer("sync " + table).assertSucceeded("1 file shared");
    runIsomer("verify " + table + " --rows").assertSucceeded("2 rows");
    assertThat(table.resolve("_delta_log")).doesNotExist();

    Location other = Location.of(directory.resolve("other"));
    new TestSources.HudiTestSource(other).appendRow();
    runIsomer("sync " + other + " --to delta --delta-in-output --output " + output)
        .assertRefused("follows another table");

    runIsomer("remove " + table).assertSucceeded();
    assertThat(output).doesNotExist();
    runIsomer(
            "migrate "
                + table
                + " --to delta --rows --delta-in-output --cutover --writers-stopped --output "
                + output)
        .assertSucceeded("cut-over");
    runIsomer("sync " + output + " --to iceberg").assertSucceeded("2 files shared");
  }
}
