package dev.isomer.iceberg.write;

import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.isNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.iceberg.IcebergCoreTables;
import dev.isomer.iceberg.manifest.ContentFile;
import dev.isomer.io.parquet.read.RowReader;
import dev.isomer.model.Location;
import dev.isomer.model.commit.CommitOperation;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.spi.format.TargetChange;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads the written entries and snapshots with iceberg-core. */
class ManifestEntriesTest {
  private IcebergTargetFixture fixture;

  @BeforeEach
  void setUp(@TempDir Path directory) {
    fixture = new IcebergTargetFixture(directory);
  }

  private static ByteBuffer encodeBound(Object value) {
    return ByteBuffer.wrap(ValueCodec.encode(value));
  }

  @Test
  void partitionValuesOfEveryTypeRoundTripAndPrune() {
    ByteBuffer bytes = ByteBuffer.wrap(new byte[] {1, -2});
    List<Type> types =
        List.of(
            Type.SimpleType.BOOLEAN,
            Type.SimpleType.SHORT,
            Type.SimpleType.LONG,
            Type.SimpleType.FLOAT,
            Type.SimpleType.DOUBLE,
            new Type.Decimal(20, 2),
            Type.SimpleType.DATE,
            Type.SimpleType.TIME,
            Type.SimpleType.TIMESTAMP,
            Type.SimpleType.LOCAL_TIMESTAMP,
            Type.SimpleType.STRING,
            Type.SimpleType.BINARY);
    List<Object> values =
        List.of(
            true,
            -3,
            1L << 40,
            1.5f,
            Double.NaN,
            new BigDecimal("-12.50"),
            -1,
            5L,
            6L,
            7L,
            "é/ü",
            bytes);
    List<Integer> ids = IntStream.rangeClosed(1, types.size()).boxed().toList();
    fixture.definition =
        IcebergTargetFixture.createDefinition(
            false,
            ids,
            ids.stream()
                .map(id -> Field.of(id, id + " c", types.get(id - 1), false))
                .toArray(Field[]::new));
    PartitionData nullPartition = new PartitionData(ids, Collections.nCopies(ids.size(), null));

    fixture.commit(
        new TargetChange.Add(
            fixture.createFile("full", new PartitionData(ids, values), ColumnStats.NONE)),
        new TargetChange.Add(fixture.createFile("nulls", nullPartition, ColumnStats.NONE)),
        new TargetChange.Add(fixture.createFile("gone", nullPartition, ColumnStats.NONE)));
    fixture.commit(fixture.createRemove("gone"));

    DataFile full = fixture.planFiles().get("full").file();
    for (int i = 0; i < values.size(); i++) {
      assertThat(full.partition().get(i, Object.class)).isEqualTo(values.get(i));
    }
    assertThat(fixture.loadTable().specs()).hasSize(1);
    assertThat(
            IcebergCoreTables.planFiles(fixture.loadTable().newScan().filter(equal("11 c", "é/ü"))))
        .containsOnlyKeys("full");
    assertThat(IcebergCoreTables.planFiles(fixture.loadTable().newScan().filter(isNull("6 c"))))
        .containsOnlyKeys("nulls");
  }

  @Test
  void writesOnlyReliableBounds() {
    fixture.definition =
        IcebergTargetFixture.createDefinition(
            false,
            List.of(),
            IcebergTargetFixture.ID,
            Field.of(2, "loose", Type.SimpleType.LONG, false),
            Field.of(3, "maybeNan", Type.SimpleType.DOUBLE, false),
            Field.of(4, "noNan", Type.SimpleType.DOUBLE, false),
            Field.of(5, "at", Type.SimpleType.TIMESTAMP, false));
    ColumnStats stats =
        new ColumnStats.Builder()
            .add(1, 2, -1, 80, encodeBound(5L), encodeBound(9L), true)
            .add(2, -1, -1, -1, encodeBound(5L), encodeBound(9L), false)
            .add(3, 0, -1, -1, encodeBound(1.0), encodeBound(2.0), true)
            .add(4, 0, 0, -1, encodeBound(1.0), encodeBound(2.0), true)
            .add(5, 0, -1, -1, encodeBound(1000L), encodeBound(1999L), false)
            .build();

    fixture.commit(new TargetChange.Add(fixture.createFile("a", PartitionData.NONE, stats)));

    DataFile file = fixture.planFiles().get("a").file();
    assertThat(file.lowerBounds()).containsOnlyKeys(1, 4, 5).containsEntry(1, encodeBound(5L));
    assertThat(file.nullValueCounts()).containsOnlyKeys(1, 3, 4, 5).containsEntry(1, 2L);
    assertThat(
            IcebergCoreTables.planFiles(fixture.loadTable().newScan().filter(equal("at", 2000L))))
        .isEmpty();
    MetricsConfig metricsConfig = MetricsConfig.forTable(fixture.loadTable());
    assertThat(metricsConfig.columnMode("at")).isEqualTo(MetricsModes.Counts.get());
    assertThat(metricsConfig.columnMode("id")).isNotEqualTo(MetricsModes.Counts.get());
  }

  @Test
  void omitsNegativeDecimalLowerBoundsThatReadersMisread() {
    Type decimal = new Type.Decimal(18, 2);
    fixture.definition =
        IcebergTargetFixture.createDefinition(
            false,
            List.of(),
            Field.of(1, "negative", decimal, false),
            Field.of(2, "positive", decimal, false),
            Field.of(3, "range", decimal, false),
            Field.of(4, "eightBytes", decimal, false));
    ByteBuffer negative = encodeBound(new BigDecimal("-0.41"));
    ByteBuffer positive = encodeBound(new BigDecimal("2.15"));
    ColumnStats stats =
        new ColumnStats.Builder()
            .add(1, 0, -1, -1, negative, negative, true)
            .add(2, 0, -1, -1, positive, positive, true)
            .add(3, 0, -1, -1, negative, positive, true)
            .add(4, 0, -1, -1, encodeBound(new BigDecimal("-8888888888888888.99")), positive, true)
            .build();

    fixture.commit(new TargetChange.Add(fixture.createFile("a", PartitionData.NONE, stats)));

    DataFile file = fixture.planFiles().get("a").file();
    assertThat(file.lowerBounds()).containsOnlyKeys(2, 3);
    assertThat(file.upperBounds()).containsOnlyKeys(1, 2, 3, 4);
  }

  @Test
  void disablesInexactBoundsAfterColumnRename() {
    Field timestampField = Field.of(1, "at", Type.SimpleType.TIMESTAMP, false);
    fixture.definition = IcebergTargetFixture.createDefinition(true, List.of(), timestampField);
    ColumnStats stats =
        new ColumnStats.Builder()
            .add(1, 0, -1, -1, encodeBound(0L), encodeBound(999L), false)
            .build();
    fixture.commit(new TargetChange.Add(fixture.createFile("a", PartitionData.NONE, stats)));
    fixture.definition =
        IcebergTargetFixture.createDefinition(
            true,
            List.of(),
            Field.of(1, "when", timestampField.type(), false).withPhysicalNames(List.of("at")));
    fixture.commit();

    assertThat(fixture.loadTable().properties())
        .containsEntry("write.metadata.metrics.default", "counts");
  }

  @Test
  void newDeletesReplaceOldDeletesAndRetainDataEntry() {
    fixture.commit(fixture.createAdd("a", 1), fixture.createAdd("b"));
    fixture.commit(fixture.createReplace("a", 1, 2, 7));

    assertThat(fixture.planFiles().get("b").deletes()).isEmpty();
    assertThat(fixture.planFiles().get("a").file().dataSequenceNumber()).isEqualTo(1);
    assertThat(fixture.planFiles().get("a").deletes()).hasSize(1);
    List<List<Object>> rows = new ArrayList<>();
    Location deletes = Location.of(fixture.planFiles().get("a").deletes().get(0).location());
    RowReader.open(fixture.storage, deletes, ContentFile.POSITION_DELETES, PartitionData.NONE)
        .drain(rows::add);
    String path = fixture.planFiles().get("a").file().location();
    assertThat(rows).containsExactly(List.of(path, 1L), List.of(path, 2L), List.of(path, 7L));
  }

  @Test
  void version3WritesDeletionVectorsAndPreservesRowIds() throws IOException {
    fixture
        .withFormatVersion(3)
        .commit(fixture.createAdd("a"), fixture.createAdd("b"), fixture.createAdd("c", 3));
    fixture.commit(fixture.createRemove("a"), fixture.createAdd("d"));

    assertThat(fixture.planFiles().values())
        .extracting(task -> task.file().firstRowId())
        .containsExactly(10L, 20L, 30L);
    DeleteFile vector = fixture.planFiles().get("c").deletes().get(0);
    try (PuffinReader puffin =
        Puffin.read(fixture.loadTable().io().newInputFile(vector.location())).build()) {
      assertThat(puffin.fileMetadata().blobs().get(0).offset()).isEqualTo(vector.contentOffset());
      assertThat(puffin.fileMetadata().blobs().get(0).properties())
          .containsEntry("referenced-data-file", fixture.resolveLocation("c").toString());
    }
  }

  @Test
  void timeTravelIntoHistoryGapFindsNoSnapshot() {
    fixture.commit(fixture.createAdd("a"));
    fixture.skipsVersions = true;
    fixture.commit(fixture.createAdd("b"));
    fixture.skipsVersions = false;
    fixture.commit(fixture.createAdd("c"));

    assertThat(fixture.listDataSnapshots()).hasSize(3);
    assertThat(fixture.loadTable().history()).hasSize(2);
    assertThatThrownBy(
            () ->
                fixture
                    .loadTable()
                    .newScan()
                    .asOfTime(IcebergTargetFixture.START.plusMillis(1500).toEpochMilli()))
        .hasMessageContaining("Cannot find a snapshot");
  }

  @Test
  void eachStagedCommitKeepsItsOperationAndTimestamp() {
    fixture.publish(
        List.of(
            new IcebergTargetFixture.TestCommit(
                CommitOperation.APPEND, List.of(fixture.createAdd("a"), fixture.createAdd("b"))),
            new IcebergTargetFixture.TestCommit(
                CommitOperation.REWRITE,
                List.of(fixture.createRemove("a"), fixture.createAdd("c"))),
            new IcebergTargetFixture.TestCommit(
                CommitOperation.DELETE, List.of(fixture.createReplace("b", 1))),
            new IcebergTargetFixture.TestCommit(
                CommitOperation.DELETE, List.of(fixture.createRemove("b"), fixture.createAdd("d"))),
            new IcebergTargetFixture.TestCommit(
                CommitOperation.APPEND, List.of(fixture.createAdd("e")))));

    Table table = fixture.loadTable();
    assertThat(fixture.listFileNames("metadata"))
        .filteredOn(name -> name.endsWith(".json"))
        .hasSize(1);
    assertThat(fixture.listDataSnapshots())
        .extracting(Snapshot::operation)
        .containsExactly("append", "replace", "delete", "overwrite", "append");
    long secondSnapshotId =
        SnapshotUtil.snapshotIdAsOfTime(
            table, IcebergTargetFixture.START.plusMillis(2500).toEpochMilli());
    assertThat(IcebergCoreTables.planFiles(table.newScan().useSnapshot(secondSnapshotId)))
        .containsOnlyKeys("b", "c");
    assertThat(table.currentSnapshot().summary())
        .containsEntry("total-records", "30")
        .containsEntry("total-files-size", "3000")
        .containsEntry("total-position-deletes", "0");
  }
}
