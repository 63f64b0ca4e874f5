package dev.isomer.faults;

import dev.isomer.common.json.JsonValue;
import dev.isomer.model.Location;
import dev.isomer.testing.FakeAzure;
import dev.isomer.testing.TestStore;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Leaves a table for each direction on Azurite, which {@code .ci/azure-tests} then reads. */
@EnabledIfSystemProperty(named = "isomer.test.azure", matches = ".+")
class AzuriteTablesTest {
  @ParameterizedTest
  @EnumSource
  void syncsDeletesAndCopies(FormatPair pair) {
    Location root =
        Location.of(TestStore.getContainerUri(FakeAzure.AccountKind.FLAT)).resolve(pair.name());
    SourceFixture table = pair.createSource(SeededRunner.STORAGE, root);
    pair.assertConverges(table);
    pair.assertConverges(table.appendCommits(2));
    SeededRunner.STORAGE.replaceFile(
        root.getParent().resolve(pair.name() + ".json"),
        out -> JsonValue.of(table.getLatestIds()).writeTo(out));
  }
}
