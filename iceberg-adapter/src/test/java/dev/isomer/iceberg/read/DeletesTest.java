package dev.isomer.iceberg.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeletesTest {
  @TempDir Path directory;

  @Test
  void positionDeletesAccumulateAndRollBack() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, IcebergTableFixture.SPEC_BY_P, 2);
    fixture.appendFiles(
        fixture.createDataFile("a", "p=x"),
        fixture.createDataFile("b", "p=x"),
        fixture.createDataFile("c", "p=y"));
    long snapshotIdBeforeDeletes = fixture.table.currentSnapshot().snapshotId();
    fixture.replayNewCommits();
    fixture.commitDeletes(fixture.writePositionDeletes("p=x", 1, "a"));
    fixture.commitDeletes(fixture.writePositionDeletes("p=x", 4, "a", "b"));

    assertThat(fixture.replayNewCommits()).containsExactly("DELETE ~a[1]", "DELETE ~a[1, 4] ~b[4]");
    assertThat(fixture.describeSnapshot()).isEqualTo("+a[1, 4] +b[4] +c");
    fixture.table.manageSnapshots().rollbackTo(snapshotIdBeforeDeletes).commit();
    assertThat(fixture.replayNewCommits()).containsExactly("OVERWRITE ~a ~b");
  }

  @Test
  void earlierDeletesDoNotApplyToReAddedFile() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    DataFile a = fixture.createDataFile("a", "");
    fixture.appendFiles(a);
    fixture.commitDeletes(fixture.writePositionDeletes("", 1, "a"));
    fixture.replayNewCommits();
    fixture.table.newOverwrite().deleteFile(a).addFile(fixture.createDataFile("a", "")).commit();

    assertThat(fixture.replayNewCommits()).containsExactly("OVERWRITE ~a");
  }

  @Test
  void equalityDeletesApplyOnlyToOlderRowsInSamePartition() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, IcebergTableFixture.SPEC_BY_P, 2);
    fixture.appendFiles(
        fixture.createDataFile("a", "p=x", 1, null, 2, 1),
        fixture.createDataFile("b", "p=y", 1, null));
    fixture.replayNewCommits();
    fixture
        .table
        .newRowDelta()
        .addDeletes(fixture.writeEqualityDeletes("p=x", 1, null))
        .addRows(fixture.createDataFile("c", "p=x", 1))
        .commit();

    assertThat(fixture.replayNewCommits()).containsExactly("OVERWRITE +c ~a[0, 1, 3]");
    assertThat(fixture.describeSnapshot()).isEqualTo("+a[0, 1, 3] +b +c");
  }

  @Test
  void globalEqualityDeletesApplyAfterKeyColumnIsDropped() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, IcebergTableFixture.SPEC_BY_P, 2);
    fixture.appendFiles(
        fixture.createDataFile("a", "p=x", 1, 2), fixture.createDataFile("b", "p=y", 2));
    fixture.table.updateSpec().removeField("p").commit();
    fixture.commitDeletes(fixture.writeEqualityDeletes("", 2));
    fixture.table.updateSchema().deleteColumn("id").commit();

    assertThat(fixture.describeSnapshot()).isEqualTo("+a[1] +b[0]");
  }

  @Test
  void equalityDeletesReadEachFileOnce() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    fixture.appendFiles(
        fixture.createDataFile("a", "", 1, 2), fixture.createDataFile("b", "", 2, 3));
    fixture.commitDeletes(
        fixture.writeEqualityDeletes(
            "", IntStream.range(3, 600_000).boxed().toArray(Integer[]::new)));
    fixture.appendFiles(fixture.createDataFile("c", "", 3, 1));
    fixture.commitDeletes(fixture.writeEqualityDeletes("", 1));
    fixture.storage.reset();

    assertThat(fixture.describeSnapshot()).isEqualTo("+a[0] +b[1] +c[1]");
    List<String> accessedFileNames =
        fixture.storage.getCalls().stream().map(call -> call.location().getName()).toList();
    assertThat(accessedFileNames).containsOnlyOnce("a", "b", "c", "deletes1");
    // The large file takes one request for its footer, and one for its column.
    assertThat(accessedFileNames).filteredOn("deletes0"::equals).hasSize(2);
  }

  @Test
  void newEqualityDeleteReadsNoEarlierOneUnlessRolledBack() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    fixture.appendFiles(fixture.createDataFile("a", "", 1, 2, 3, 4));
    fixture.commitDeletes(fixture.writeEqualityDeletes("", 1));
    long firstDeleteId = fixture.table.currentSnapshot().snapshotId();
    fixture.replayNewCommits();
    fixture.commitDeletes(fixture.writeEqualityDeletes("", 2));
    fixture.storage.reset();

    assertThat(fixture.replayNewCommits()).containsExactly("DELETE ~a[0, 1]");
    assertThat(fixture.storage.getCalls())
        .extracting(call -> call.location().getName())
        .containsOnlyOnce("a", "deletes1")
        .doesNotContain("deletes0");

    fixture.table.manageSnapshots().rollbackTo(firstDeleteId).commit();
    fixture.commitDeletes(fixture.writeEqualityDeletes("", 4));
    assertThat(fixture.replayNewCommits()).containsExactly("OVERWRITE ~a[0]", "DELETE ~a[0, 3]");
  }

  @Test
  void matchesEqualityKeysSpilledToDisk() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    fixture.appendFiles(fixture.createDataFile("a", "", -1, 0, 599_999, 600_000, 300_000));
    fixture.commitDeletes(
        fixture.writeEqualityDeletes(
            "", IntStream.range(0, 600_000).boxed().toArray(Integer[]::new)));

    assertThat(fixture.describeSnapshot()).isEqualTo("+a[1, 2, 4]");
  }

  @Test
  void deletionVectorSupersedesPositionDeletesAndIsValidated() throws IOException {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    fixture.appendFiles(fixture.createDataFile("a", ""));
    fixture.commitDeletes(fixture.writePositionDeletes("", 1, "a"));
    fixture.table.updateProperties().set("format-version", "3").commit();
    DVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(fixture.table, 1, 1).format(FileFormat.PUFFIN).build(),
            path -> null);
    try (writer) {
      writer.delete(fixture.resolvePath("a"), 5, fixture.table.spec(), null);
    }
    DeleteFile vector = writer.result().deleteFiles().get(0);
    fixture.commitDeletes(vector);
    assertThat(fixture.describeSnapshot()).isEqualTo("+a[5]");

    byte[] bytes = Files.readAllBytes(Path.of(vector.location()));
    bytes[(int) (vector.contentOffset() + 12)] ^= 1;
    Files.write(Path.of(vector.location()), bytes);
    assertThatThrownBy(fixture::describeSnapshot)
        .hasMessageContainingAll(vector.location(), "checksum");
  }

  @Test
  void deletingFromOneFileReadsOneDataManifest() {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    for (int i = 0; i < 20; i++) {
      fixture.appendFiles(fixture.createDataFile("f" + i, ""));
      fixture.commitDeletes(fixture.writePositionDeletes("", 0, "f" + i));
    }
    fixture.replayNewCommits();
    fixture.commitDeletes(fixture.writePositionDeletes("", 1, "f7"));
    fixture.storage.reset();

    assertThat(fixture.replayNewCommits()).containsExactly("DELETE ~f7[0, 1]");
    // Two lists, the data manifest, and the old and the new delete manifest.
    assertThat(
            fixture.storage.getCalls().stream()
                .map(call -> call.location().getName())
                .filter(name -> name.endsWith(".avro"))
                .distinct())
        .hasSize(5);
  }

  // The Avro library reads a file truncated inside a block as if it ended before that block.
  @Test
  void rejectsTruncatedAvroDeleteFile() throws IOException {
    IcebergTableFixture fixture =
        new IcebergTableFixture(directory, PartitionSpec.unpartitioned(), 2);
    fixture.appendFiles(fixture.createDataFile("a", "", 1, 2));
    Schema keySchema = IcebergTableFixture.SCHEMA.select("id");
    EqualityDeleteWriter<GenericRecord> writer =
        Avro.writeDeletes(fixture.table.io().newOutputFile(fixture.resolvePath("deletes.avro")))
            .withSpec(fixture.table.spec())
            .rowSchema(keySchema)
            .equalityFieldIds(1)
            .createWriterFunc(DataWriter::create)
            .buildEqualityWriter();
    try (writer) {
      GenericRecord key = GenericRecord.create(keySchema);
      key.set(0, 2);
      writer.write(key);
    }
    fixture.commitDeletes(writer.toDeleteFile());
    assertThat(fixture.describeSnapshot()).isEqualTo("+a[1]");

    Path file = Path.of(fixture.resolvePath("deletes.avro"));
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 1));
    assertThatThrownBy(fixture::describeSnapshot).hasMessageContaining("deletes.avro is corrupt");
  }
}
