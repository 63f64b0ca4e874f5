package dev.isomer.benchmarks.tables;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Delta tables of one Zstandard file of 1.7 million rows and 30 columns. */
public enum LargeFileTable {
  /** An Iceberg target needs a copy with one column converted. */
  MILLISECONDS,
  /** A Hudi target needs a copy without the first row. */
  DELETED_ROW,
  /** Every target shares the file. */
  SHARED;

  public static final String FILE_NAME = "data.parquet";
  private static final int ROW_COUNT = 1_700_000;
  private static final int ROWS_PER_GROUP = 1 << 20;
  private static final int COLUMN_SET_COUNT = 4;
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          "message orders { optional int64 id; optional int64 created_at (TIMESTAMP(MILLIS,true));"
              + Stream.of("a", "b", "c", "d")
                  .map(
                      """
                      optional binary status_# (STRING); optional binary city_# (STRING);
                      optional binary link_# (STRING); optional int32 count_#;
                      optional int32 code_#; optional int64 customer_#; optional double amount_#;
                      """
                              .replace("#", "%1$s")
                          ::formatted)
                  .reduce("", String::concat)
              + "}");

  /** Recreates this table in {@code directory}, which also keeps the generated files. */
  public Path prepareTable(Path directory) throws IOException {
    Path table = directory.resolve(name());
    if (Files.exists(table)) {
      try (Stream<Path> paths = Files.walk(table)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
    Path log = Files.createDirectories(table.resolve("_delta_log"));
    Path millisecondFile = directory.resolve("milliseconds.parquet");
    Path microsecondFile = directory.resolve("microseconds.parquet");
    if (!Files.exists(microsecondFile)) {
      Files.deleteIfExists(millisecondFile);
      writeRows(millisecondFile);
      Path tempFile = directory.resolve("unfinished");
      setMicrosecondUnit(
          Files.copy(millisecondFile, tempFile, StandardCopyOption.REPLACE_EXISTING));
      Files.move(tempFile, microsecondFile);
    }
    Files.createLink(
        table.resolve(FILE_NAME), this == MILLISECONDS ? millisecondFile : microsecondFile);
    Files.write(log.resolve("%020d.json".formatted(0)), createActions(table));
    return table;
  }

  private static void writeRows(Path file) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    try (ParquetWriter<Group> writer =
        DataFilePool.createWriterBuilder(file, SCHEMA)
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .withRowGroupSize(1L << 30)
            .withRowGroupRowCountLimit(ROWS_PER_GROUP)
            .withBloomFilterEnabled("customer_a", true)
            .build()) {
      for (long id = 0; id < ROW_COUNT; id++) {
        Group row = new SimpleGroup(SCHEMA);
        int index = 0;
        row.add(index++, id);
        row.add(index++, 1_750_000_000_000L + 41 * id);
        for (int set = 1; set <= COLUMN_SET_COUNT; set++) {
          row.add(index++, "status-" + random.nextInt(4 * set));
          row.add(index++, "city-" + random.nextInt(1 + random.nextInt(500 * set)));
          row.add(index++, "https://example.com/products/" + random.nextInt(10_000_000));
          row.add(index++, random.nextInt(10 * set));
          row.add(index++, random.nextInt(100_000 * set));
          row.add(index++, random.nextLong(1L << 32));
          if (random.nextInt(10) > 0) {
            row.add(index, random.nextInt(10_000) / 100.0);
          }
          index++;
        }
        writer.write(row);
      }
    }
  }

  /** Changes the unit in the footer, which takes far less time than writing a second file. */
  private static void setMicrosecondUnit(Path path) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      long trailerOffset = file.length() - 8;
      file.seek(trailerOffset);
      long footerOffset = trailerOffset - Integer.reverseBytes(file.readInt());
      file.seek(footerOffset);
      FileMetaData footer = Util.readFileMetaData(Channels.newInputStream(file.getChannel()));
      footer.schema.stream()
          .filter(element -> element.converted_type == ConvertedType.TIMESTAMP_MILLIS)
          .forEach(
              element ->
                  element
                      .setConverted_type(ConvertedType.TIMESTAMP_MICROS)
                      .logicalType
                      .getTIMESTAMP()
                      .setUnit(TimeUnit.MICROS(new MicroSeconds())));
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      Util.writeFileMetaData(footer, bytes);
      file.setLength(footerOffset);
      file.seek(footerOffset);
      file.write(bytes.toByteArray());
      file.writeInt(Integer.reverseBytes(bytes.size()));
      file.writeBytes("PAR1");
    }
  }

  private List<String> createActions(Path table) throws IOException {
    JsonNodeFactory json = JsonNodeFactory.instance;
    ObjectNode schema = json.objectNode().put("type", "struct");
    ArrayNode fields = schema.putArray("fields");
    SCHEMA
        .getFields()
        .forEach(
            field -> {
              String type =
                  switch (field.asPrimitiveType().getPrimitiveTypeName()) {
                    case INT64 -> field.getLogicalTypeAnnotation() == null ? "long" : "timestamp";
                    case INT32 -> "integer";
                    case DOUBLE -> "double";
                    default -> "string";
                  };
              fields
                  .addObject()
                  .put("name", field.getName())
                  .put("type", type)
                  .put("nullable", true)
                  .putObject("metadata");
            });
    ObjectNode metadata =
        json.objectNode()
            .put("id", UUID.randomUUID().toString())
            .put("schemaString", schema.toString());
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    metadata.putArray("partitionColumns");
    metadata.putObject("configuration");
    ObjectNode add =
        json.objectNode()
            .put("path", FILE_NAME)
            .put("size", Files.size(table.resolve(FILE_NAME)))
            .put("modificationTime", 0)
            .put("dataChange", true)
            .put("stats", "{\"numRecords\":" + ROW_COUNT + "}");
    add.putObject("partitionValues");
    if (this == DELETED_ROW) {
      add.set("deletionVector", DeletionVectorGenerator.writeFirstRowVectors(table, 1).get(0));
    }
    return List.of(
        this == DELETED_ROW
            ? DeletionVectorGenerator.PROTOCOL_ACTION
            : "{\"protocol\":{\"minReaderVersion\":1,\"minWriterVersion\":2}}",
        json.objectNode().set("metaData", metadata).toString(),
        json.objectNode().set("add", add).toString());
  }
}
