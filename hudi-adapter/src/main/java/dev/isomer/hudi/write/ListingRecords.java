package dev.isomer.hudi.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.schema.ValueCodec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hudi.common.util.ExternalFilePathUtil;
import org.apache.hudi.io.ByteArraySeekableDataInputStream;
import org.apache.hudi.io.ByteBufferBackedInputStream;
import org.apache.hudi.io.hfile.HFileContext;
import org.apache.hudi.io.hfile.HFileReader;
import org.apache.hudi.io.hfile.HFileReaderImpl;
import org.apache.hudi.io.hfile.HFileWriter;
import org.apache.hudi.io.hfile.HFileWriterImpl;
import org.apache.hudi.io.hfile.KeyValue;
import org.apache.hudi.io.hfile.UTF8StringKey;

/**
 * Encodes listed files as an HFile of Avro records: one per partition, and one that lists the
 * partitions. {@link BinaryRecordWriter} encodes numbers and strings exactly as Avro does, without
 * its start-up cost.
 */
final class ListingRecords {
  /**
   * The subset of Hudi's schema for file listings. Hudi's readers skip the fields after isDeleted.
   */
  private static final String SCHEMA =
      """
      {"type":"record","name":"HoodieMetadataRecord","namespace":"org.apache.hudi.avro.model",\
      "fields":[{"name":"key","type":{"type":"string","avro.java.string":"String"}},\
      {"name":"type","type":"int"},\
      {"name":"filesystemMetadata","type":["null",{"type":"map","avro.java.string":"String","values":\
      {"type":"record","name":"HoodieMetadataFileInfo","fields":[\
      {"name":"size","type":"long"},{"name":"isDeleted","type":"boolean"},\
      {"name":"pathLength","type":"int"},{"name":"rows","type":"long"},\
      {"name":"addedAt","type":"long"},{"name":"retiredAt","type":"long"}]}}]}]}""";

  private static final String SCHEMA_WITH_STATISTICS =
      SCHEMA.replace("}]}}]}]}", "},{\"name\":\"statistics\",\"type\":\"bytes\"}]}}]}]}");

  private static final String SCHEMA_KEY = "schema";
  private static final int BLOCK_BYTES = 64 * 1024;
  private static final int PARTITION_LIST = 1;
  private static final int FILE_LIST = 2;

  /** The inputs of the suffix that follows a file name in the listing. */
  private record FileNameSuffix(long instant, String directory) {
    String format() {
      return ExternalFilePathUtil.appendCommitTimeAndExternalFileMarker(
          "", Long.toString(instant), directory);
    }
  }

  private ListingRecords() {}

  /** Only a listing that has statistics declares their field. */
  static String selectSchema(List<ListedFile> files) {
    for (ListedFile file : files) {
      if (file.hasStatistics()) {
        return SCHEMA_WITH_STATISTICS;
      }
    }
    return SCHEMA;
  }

  static byte[] encode(List<ListedFile> files) {
    String schema = selectSchema(files);
    return encodeHFile(schema, encodeRecords(files, schema.equals(SCHEMA_WITH_STATISTICS)));
  }

  /** {@code records} iterate in key order. */
  static byte[] encodeHFile(String schema, Map<String, byte[]> records) {
    int valueBytes = 0;
    for (byte[] value : records.values()) {
      valueBytes += value.length;
    }
    ByteArrayOutputStream bytes =
        new ByteArrayOutputStream(8192 + valueBytes + 96 * records.size());
    try (HFileWriter out =
        new HFileWriterImpl(HFileContext.builder().blockSize(BLOCK_BYTES).build(), bytes)) {
      out.appendFileInfo(SCHEMA_KEY, schema.getBytes(UTF_8));
      for (Map.Entry<String, byte[]> record : records.entrySet()) {
        out.append(record.getKey(), record.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static SortedMap<String, byte[]> encodeRecords(
      List<ListedFile> files, boolean hasStatistics) {
    Map<String, List<ListedFile>> byPartition = new HashMap<>();
    for (ListedFile file : files) {
      String key = file.partition().isEmpty() ? HudiPaths.NO_PARTITION : file.partition();
      byPartition.computeIfAbsent(key, unused -> new ArrayList<>()).add(file);
    }
    SortedMap<String, byte[]> records = new TreeMap<>(ValueCodec::compare);
    records.put(HudiPaths.ALL_PARTITIONS, encodePartitionList(byPartition.keySet(), hasStatistics));
    Map<FileNameSuffix, String> suffixes = new HashMap<>();
    byPartition.forEach(
        (partition, partitionFiles) -> {
          BinaryRecordWriter out = startRecord(partition, FILE_LIST, partitionFiles.size());
          for (ListedFile file : partitionFiles) {
            String directory = file.path().substring(0, Math.max(0, file.path().lastIndexOf('/')));
            String suffix =
                suffixes.computeIfAbsent(
                    new FileNameSuffix(file.addedAt(), directory), FileNameSuffix::format);
            out.writeString(file.path() + suffix).writeVarLong(file.sizeInBytes()).writeVarLong(0);
            out.writeVarLong(file.path().length()).writeVarLong(file.rowCount());
            out.writeVarLong(file.addedAt()).writeVarLong(file.removedAt());
            if (hasStatistics) {
              out.writeBytes(file.getStatisticsBytes());
            }
          }
          records.put(partition, out.writeVarLong(0).toByteArray());
        });
    return records;
  }

  /** The record that names partitions. Readers take the union of all such records. */
  private static byte[] encodePartitionList(Set<String> partitions, boolean hasStatistics) {
    BinaryRecordWriter out =
        startRecord(HudiPaths.ALL_PARTITIONS, PARTITION_LIST, partitions.size());
    for (String partition : partitions) {
      out.writeString(partition)
          .writeVarLong(0)
          .writeVarLong(0)
          .writeVarLong(0)
          .writeVarLong(0)
          .writeVarLong(0)
          .writeVarLong(0);
      if (hasStatistics) {
        out.writeVarLong(0);
      }
    }
    return (partitions.isEmpty() ? out : out.writeVarLong(0)).toByteArray();
  }

  private static BinaryRecordWriter startRecord(String key, int type, int entryCount) {
    return new BinaryRecordWriter(64 + 160 * entryCount)
        .writeString(key)
        .writeVarLong(type)
        .writeVarLong(1)
        .writeVarLong(entryCount);
  }

  static List<ListedFile> decode(ByteBuffer hfile) throws IOException {
    List<ListedFile> files = new ArrayList<>();
    try (HFileReader in =
        new HFileReaderImpl(
            new ByteArraySeekableDataInputStream(new ByteBufferBackedInputStream(hfile.slice())),
            hfile.remaining())) {
      in.initializeMetadata();
      boolean hasStatistics =
          SCHEMA_WITH_STATISTICS.equals(
              new String(in.getMetaInfo(new UTF8StringKey(SCHEMA_KEY)).get(), UTF_8));
      for (boolean hasRecord = in.seekTo(); hasRecord; hasRecord = in.next()) {
        KeyValue record = in.getKeyValue().get();
        int start = record.getValueOffset();
        readRecord(
            new BinaryRecordReader(
                Arrays.copyOfRange(record.getBytes(), start, start + record.getValueLength())),
            hasStatistics,
            files);
      }
    }
    return files;
  }

  private static void readRecord(
      BinaryRecordReader in, boolean hasStatistics, List<ListedFile> files) {
    String key = in.readString();
    String partition = key.equals(HudiPaths.NO_PARTITION) ? "" : key;
    if (in.readVarInt() != FILE_LIST || in.readVarInt() == 0) {
      return;
    }
    for (int entryCount = in.readVarInt(); entryCount > 0; entryCount--) {
      String name = in.readString();
      long sizeInBytes = in.readVarLong();
      in.readVarLong(); // isDeleted is always false: files are removed from the listing only when
      // it is rewritten.
      String path = name.substring(0, in.readVarInt());
      files.add(
          new ListedFile(
              partition,
              path,
              sizeInBytes,
              in.readVarLong(),
              in.readVarLong(),
              in.readVarLong(),
              hasStatistics ? ListedFile.readStatistics(in) : ListedFile.NO_STATISTICS));
    }
  }
}
