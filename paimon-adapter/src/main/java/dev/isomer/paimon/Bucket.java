package dev.isomer.paimon;

import dev.isomer.common.hive.HivePaths;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.PartitionData;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.avro.generic.GenericRecord;

/**
 * The unit within which a primary key is unique.
 *
 * @param partition a serialized BinaryRow
 */
record Bucket(ByteBuffer partition, int number) {
  /** Reads the fields that entries of data manifests and index manifests share. */
  static Bucket fromEntry(GenericRecord entry) {
    return new Bucket(
        ByteBuffer.wrap(BinaryRows.toBytes(entry.get("_PARTITION"))),
        (Integer) entry.get("_BUCKET"));
  }

  static Bucket read(BinaryRecordReader in) {
    return new Bucket(ByteBuffer.wrap(in.readBytes()), in.readVarInt());
  }

  BinaryRecordWriter write(BinaryRecordWriter out) {
    return out.writeBytes(BinaryRows.toBytes(partition)).writeVarLong(number);
  }

  PartitionData decodePartition(TableSchema schema) {
    TableDefinition definition = schema.definition();
    return new PartitionData(
        definition.partitionColumnIds(),
        BinaryRows.decodeRow(partition, definition.getPartitionFields(), schema));
  }

  Location resolveDirectory(Location table, TableSchema schema) {
    Map<String, String> options = schema.options().values();
    StringJoiner path = new StringJoiner("/");
    Optional.ofNullable(options.get("data-file.path-directory")).ifPresent(path::add);
    PartitionData values = decodePartition(schema);
    for (Field column : schema.definition().getPartitionFields()) {
      Object value = values.getValue(column.id());
      String text = value == null ? "" : formatValue(value, column, table, schema.options());
      path.add(
          escapeName(column.name())
              + "="
              + escapeName(
                  text.isBlank()
                      ? options.getOrDefault("partition.default-name", "__DEFAULT_PARTITION__")
                      : text));
    }
    return table.resolve(path.add("bucket-" + number).toString());
  }

  private static String formatValue(
      Object value, Field column, Location table, TableOptions options) {
    boolean isLegacy = options.getKeyword("partition.legacy-name", "true").equals("true");
    Type.Kind kind = column.type().kind();
    boolean isTimestamp = kind == Type.Kind.TIMESTAMP || kind == Type.Kind.LOCAL_TIMESTAMP;
    if (kind == Type.Kind.BINARY || kind == Type.Kind.TIME || (isTimestamp && !isLegacy)) {
      throw new RefusedException(
          "The Paimon table %s is partitioned by the %s column %s with partition.legacy-name=%s, which is not supported."
              .formatted(table, column.type(), column.name(), isLegacy),
          "Copy the rows to a table that is partitioned by a string, number or date.");
    } else if (isTimestamp) {
      return LocalDateTime.ofInstant(
              Instant.EPOCH.plus((Long) value, ChronoUnit.MICROS), ZoneOffset.UTC)
          .toString();
    } else if (kind == Type.Kind.DATE && !isLegacy) {
      return LocalDate.ofEpochDay((Integer) value).toString();
    }
    return value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
  }

  /** Paimon escapes one character more than Hive. */
  private static String escapeName(String text) {
    return HivePaths.escapePathName(text).replace("}", "%7D");
  }
}
