package dev.isomer.paimon;

import static dev.isomer.fixtures.CommandResult.runIsomer;
import static dev.isomer.paimon.TestTable.createRow;

import dev.isomer.daemon.DaemonFixture;
import dev.isomer.table.Options;
import java.util.List;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.Test;

class PaimonDaemonTest extends DaemonFixture {
  @Test
  void discoversTableAndFollowsCommits() throws Exception {
    TestTable table =
        new TestTable(
            directory.resolve("warehouse/sales.db/totals"),
            Schema.newBuilder().column("id", DataTypes.INT()).column("total", DataTypes.INT()),
            "primary-key=id bucket=1 merge-engine=aggregation fields.total.aggregate-function=sum");
    daemon.start(
        List.of(
            createTableConfig(directory + "/warehouse/*", SHORT_INTERVAL, Options.to("iceberg"))));
    awaitTables("totals current [0]");

    for (int version = 1; version <= 3; version++) {
      table.writeRows(List.of(createRow(RowKind.INSERT, 1, version)));
      awaitTables("totals current [" + version + "]");
    }
    runIsomer("verify " + table.directory + " --rows").assertSucceeded("1 row");
  }
}
