package dev.isomer.hudi.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.io.parquet.footer.CalendarMetadata;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.ValueCodec;
import dev.isomer.spi.format.TargetFile;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hudi.common.util.hash.FileIndexID;
import shaded.parquet.net.openhft.hashing.LongHashFunction;

/**
 * Encodes the records of the metadata table's {@code column_stats} partition. A file has a record
 * for every indexed column or for none, because readers take a missing record beside another for a
 * column of nulls, and always read a file without records.
 */
final class ColumnStatsRecords {
  /** The subset of Hudi's schema for column statistics. */
  private static final String SCHEMA =
      """
      {"type":"record","name":"HoodieMetadataRecord","namespace":"org.apache.hudi.avro.model",\
      "fields":[{"name":"key","type":{"type":"string","avro.java.string":"String"}},\
      {"name":"type","type":"int"},\
      {"name":"filesystemMetadata","type":["null",{"type":"map","avro.java.string":"String","values":\
      {"type":"record","name":"HoodieMetadataFileInfo","fields":[\
      {"name":"size","type":"long"},{"name":"isDeleted","type":"boolean"}]}}]},\
      {"name":"ColumnStatsMetadata","type":["null",{"type":"record",\
      "name":"HoodieMetadataColumnStats","fields":[\
      {"name":"fileName","type":["null",{"type":"string","avro.java.string":"String"}]},\
      {"name":"columnName","type":["null",{"type":"string","avro.java.string":"String"}]},\
      {"name":"minValue","type":["null",\
      {"type":"record","name":"BooleanWrapper","fields":[{"name":"value","type":"boolean"}]},\
      {"type":"record","name":"IntWrapper","fields":[{"name":"value","type":"int"}]},\
      {"type":"record","name":"LongWrapper","fields":[{"name":"value","type":"long"}]},\
      {"type":"record","name":"FloatWrapper","fields":[{"name":"value","type":"float"}]},\
      {"type":"record","name":"DoubleWrapper","fields":[{"name":"value","type":"double"}]},\
      {"type":"record","name":"DateWrapper","fields":[{"name":"value","type":"int"}]},\
      {"type":"record","name":"TimestampMicrosWrapper","fields":[{"name":"value","type":"long"}]}]},\
      {"name":"maxValue","type":["null","BooleanWrapper","IntWrapper","LongWrapper","FloatWrapper",\
      "DoubleWrapper","DateWrapper","TimestampMicrosWrapper"]},\
      {"name":"valueCount","type":["null","long"]},{"name":"nullCount","type":["null","long"]},\
      {"name":"totalSize","type":["null","long"]},\
      {"name":"totalUncompressedSize","type":["null","long"]},\
      {"name":"isDeleted","type":"boolean"}]}]}]}""";

  /**
   * In the order of the wrappers in {@link #SCHEMA}. Strings are left out: Spark with Hudi 1.2
   * would skip a file whose minimum is {@code abc1} for {@code LIKE 'abc%'}.
   */
  private static final List<Type.Kind> KINDS =
      List.of(
          Type.Kind.BOOLEAN,
          Type.Kind.INT,
          Type.Kind.LONG,
          Type.Kind.FLOAT,
          Type.Kind.DOUBLE,
          Type.Kind.DATE,
          Type.Kind.TIMESTAMP);

  private static final int RECORD_TYPE = 3;
  private static final int NULL_BRANCH = 0;
  private static final int VALUE_BRANCH = 1;
  // Hudi's seed. Its own hash function needs a library that Isomer does not ship.
  private static final LongHashFunction XX_HASH = LongHashFunction.xx(0xdabadaba);

  /** {@code key} is the end of the file's record keys; {@code values} advances with each column. */
  private record FileEntry(String key, String name, BinaryRecordReader values) {}

  private ColumnStatsRecords() {}

  static boolean supportsKind(Type.Kind kind) {
    return KINDS.contains(kind);
  }

  /**
   * Returns the Avro encoding of the bounds and counts of each of {@code columns}, or {@link
   * ListedFile#NO_STATISTICS} unless all are known.
   */
  static ByteBuffer encodeStatistics(TargetFile file, List<Field> columns) {
    BinaryRecordWriter values = new BinaryRecordWriter(48 * columns.size());
    BinaryRecordWriter out = new BinaryRecordWriter(256);
    for (Field column : columns) {
      ColumnStats.Reader stats = file.stats().findField(column.id()).orElse(null);
      if (stats == null || stats.getNullCount() == ColumnStats.UNKNOWN) {
        return ListedFile.NO_STATISTICS;
      } else if (stats.getNullCount() == file.rowCount()) {
        out.writeVarLong(NULL_BRANCH).writeVarLong(NULL_BRANCH);
      } else if (!writeBound(out, column.type(), stats, false)
          || !writeBound(out, column.type(), stats, true)) {
        return ListedFile.NO_STATISTICS;
      }
      // Hudi's value count includes the nulls. The sizes are unused, and isDeleted is false.
      out.writeVarLong(VALUE_BRANCH)
          .writeVarLong(file.rowCount())
          .writeVarLong(VALUE_BRANCH)
          .writeVarLong(stats.getNullCount());
      out.writeVarLong(VALUE_BRANCH)
          .writeVarLong(0)
          .writeVarLong(VALUE_BRANCH)
          .writeVarLong(0)
          .writeVarLong(0);
      values.writeBytes(out.toByteArray());
      out.clear();
    }
    return ByteBuffer.wrap(values.toByteArray());
  }

  /** Returns false if the bound is unknown, or readers could skip a matching row by it. */
  private static boolean writeBound(
      BinaryRecordWriter out, Type type, ColumnStats.Reader stats, boolean isUpper) {
    ByteBuffer bound = isUpper ? stats.getUpperBound() : stats.getLowerBound();
    if (bound == null) {
      return false;
    }
    out.writeVarLong(1 + KINDS.indexOf(type.kind()));
    Object value = ValueCodec.decode(type, bound.duplicate());
    switch (type.kind()) {
      case BOOLEAN, FLOAT, DOUBLE -> out.writeRaw(ValueCodec.encode(value));
      default -> out.writeVarLong(((Number) value).longValue());
    }
    return switch (type.kind()) {
      case FLOAT, DOUBLE -> stats.getNanCount() == 0;
      // Spark converts these bounds to the hybrid calendar and back.
      case DATE, TIMESTAMP -> !CalendarMetadata.isPreGregorian(value);
      default -> true;
    };
  }

  /** Writes a log with one block per column. {@code files} have statistics and distinct names. */
  static void writeLog(
      OutputStream target, String instant, List<IndexedColumn> columns, List<ListedFile> files)
      throws IOException {
    List<FileEntry> entries = new ArrayList<>();
    for (ListedFile file : files) {
      String partition = file.partition().isEmpty() ? HudiPaths.NO_PARTITION : file.partition();
      entries.add(
          new FileEntry(
              hashName(partition) + new FileIndexID(file.getName()).asBase64EncodedString(),
              file.getName(),
              new BinaryRecordReader(file.getStatisticsBytes())));
    }
    entries.sort(Comparator.comparing(FileEntry::key));
    BinaryRecordWriter out = new BinaryRecordWriter(256);
    for (IndexedColumn column : columns) {
      String columnHash = hashName(column.name());
      byte[] columnName = column.name().getBytes(UTF_8);
      Map<String, byte[]> records = new LinkedHashMap<>();
      for (FileEntry entry : entries) {
        String key = columnHash + entry.key();
        out.writeString(key);
        out.writeVarLong(RECORD_TYPE).writeVarLong(NULL_BRANCH);
        out.writeVarLong(VALUE_BRANCH).writeVarLong(VALUE_BRANCH);
        out.writeString(entry.name());
        out.writeVarLong(VALUE_BRANCH);
        out.writeBytes(columnName);
        out.writeRaw(entry.values().readBytes());
        records.put(key, out.toByteArray());
        out.clear();
      }
      ListingLogCodec.writeBlock(
          target, instant, SCHEMA, ListingRecords.encodeHFile(SCHEMA, records));
    }
  }

  static byte[] encodeEmptyBaseFile() {
    return ListingRecords.encodeHFile(SCHEMA, Map.of());
  }

  private static String hashName(String name) {
    long hash = XX_HASH.hashBytes(name.getBytes(UTF_8));
    return Base64.getEncoder()
        .encodeToString(ByteBuffer.allocate(Long.BYTES).putLong(hash).array());
  }
}
