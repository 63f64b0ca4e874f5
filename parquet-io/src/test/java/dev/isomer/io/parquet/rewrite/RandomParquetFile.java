package dev.isomer.io.parquet.rewrite;

import dev.isomer.io.parquet.ParquetCodecFactory;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.SimpleType;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type.Repetition;

/** A file with a random schema, rows and writer settings, which parquet-java writes. */
final class RandomParquetFile {
  /** A Parquet declaration, with {@code %s} for the name, and a type that a table reads it as. */
  private record StoredType(String declaration, Type declared) {}

  private static final List<StoredType> PRIMITIVES =
      List.of(
          new StoredType("boolean %s", SimpleType.BOOLEAN),
          new StoredType("int32 %s", SimpleType.INT),
          new StoredType("int32 %s", SimpleType.LONG),
          new StoredType("int32 %s (INTEGER(32,false))", SimpleType.LONG),
          new StoredType("int32 %s (INTEGER(32,false))", SimpleType.INT),
          new StoredType("int32 %s (DATE)", SimpleType.DATE),
          new StoredType("int32 %s (DATE)", SimpleType.LOCAL_TIMESTAMP),
          new StoredType("int64 %s", SimpleType.LONG),
          new StoredType("int64 %s (INTEGER(64,false))", new Type.Decimal(20, 0)),
          new StoredType("int64 %s (TIMESTAMP(MILLIS,true))", SimpleType.TIMESTAMP),
          new StoredType("int64 %s (TIMESTAMP(MICROS,false))", SimpleType.TIMESTAMP),
          new StoredType("int64 %s (TIMESTAMP(NANOS,true))", SimpleType.TIMESTAMP),
          new StoredType("int96 %s", SimpleType.TIMESTAMP),
          new StoredType("float %s", SimpleType.FLOAT),
          new StoredType("float %s", SimpleType.DOUBLE),
          new StoredType("double %s", SimpleType.DOUBLE),
          new StoredType("binary %s (STRING)", SimpleType.STRING),
          new StoredType("binary %s", SimpleType.STRING),
          new StoredType("binary %s", SimpleType.BINARY),
          new StoredType("fixed_len_byte_array(5) %s", new Type.Fixed(5)),
          new StoredType("fixed_len_byte_array(5) %s", SimpleType.BINARY),
          new StoredType("int32 %s (DECIMAL(7,2))", new Type.Decimal(9, 2)),
          new StoredType("int32 %s (DECIMAL(7,2))", new Type.Decimal(9, 3)),
          new StoredType("fixed_len_byte_array(5) %s (DECIMAL(11,2))", new Type.Decimal(13, 2)),
          new StoredType("fixed_len_byte_array(9) %s (DECIMAL(21,2))", new Type.Decimal(21, 2)));
  private static final List<CompressionCodecName> CODECS =
      List.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.ZSTD,
          CompressionCodecName.LZ4_RAW);

  final List<Field> columns = new ArrayList<>();
  final int rowCount;
  private final Random random;
  private final int cardinality;
  private final boolean hasNans;
  private int lastId;

  RandomParquetFile(Random random, Path path) throws IOException {
    this.random = random;
    this.rowCount = random.nextInt(600);
    this.cardinality = List.of(1, 4, 60, 50_000).get(random.nextInt(4));
    this.hasNans = random.nextInt(4) == 0;
    MessageType schema =
        MessageTypeParser.parseMessageType("message m {" + generateFields(columns, 0) + "}");
    CompressionCodecName codec = CODECS.get(random.nextInt(CODECS.size()));
    try (ParquetWriter<Group> writer =
        createWriterBuilder(path, schema, codec)
            .withWriterVersion(
                random.nextInt(4) == 0 ? WriterVersion.PARQUET_2_0 : WriterVersion.PARQUET_1_0)
            .withDictionaryEncoding(random.nextBoolean())
            .withDictionaryPageSize(random.nextBoolean() ? 200 : 1 << 20)
            .withByteStreamSplitEncoding(random.nextInt(4) == 0)
            .withStatisticsEnabled(random.nextInt(8) > 0)
            .withBloomFilterEnabled(random.nextBoolean())
            .withMaxBloomFilterBytes(1024)
            .withPageRowCountLimit(1 + random.nextInt(80))
            .withRowGroupRowCountLimit(50 + random.nextInt(400))
            .withExtraMetaData(
                random.nextInt(4) == 0
                    ? Map.of("org.apache.spark.legacyDateTime", "")
                    : Map.of("ARROW:schema", "AAAA"))
            .build()) {
      for (int i = 0; i < rowCount; i++) {
        writer.write(fillGroup(new SimpleGroup(schema)));
      }
    }
  }

  static ExampleParquetWriter.Builder createWriterBuilder(
      Path path, MessageType schema, CompressionCodecName codec) {
    return ExampleParquetWriter.builder(new LocalOutputFile(path))
        .withConf(new PlainParquetConfiguration())
        .withType(schema)
        .withCodecFactory(new TestCodecFactory())
        .withCompressionCodec(codec)
        .withMinRowCountForPageSizeCheck(1);
  }

  private String generateFields(List<Field> fields, int depth) {
    StringBuilder text = new StringBuilder();
    for (int count = 1 + random.nextInt(depth == 0 ? 6 : 2); count > 0; count--) {
      text.append(generateField(fields, "c" + (lastId + 1), generateRepetition(), depth));
    }
    return text.toString();
  }

  private String generateRepetition() {
    return random.nextInt(3) == 0 ? "required" : "optional";
  }

  /** Adds the table's field to {@code fields}, and returns the file's declaration of it. */
  private String generateField(List<Field> fields, String name, String repetition, int depth) {
    int id = ++lastId;
    List<Field> children = new ArrayList<>();
    String text;
    Type type;
    switch (depth > 2 || name.equals("key") ? -1 : random.nextInt(12)) {
      case 0 -> {
        text = "group %s {" + generateFields(children, depth + 1) + "}";
        type = new Type.Struct(children);
      }
      case 1 -> {
        String element = generateField(children, "element", generateRepetition(), depth + 1);
        text = "group %s (LIST) { repeated group list {" + element + "}}";
        type = new Type.ListType(children.get(0));
      }
      case 2 -> {
        text = "group %s (LIST) {" + generateField(children, "array", "repeated", 3) + "}";
        Field element = children.get(0);
        type = new Type.ListType(Field.of(element.id(), "element", element.type(), false));
      }
      case 3 -> {
        String entry =
            generateField(children, "key", "required", depth + 1)
                + generateField(children, "value", generateRepetition(), depth + 1);
        text = "group %s (MAP) { repeated group key_value {" + entry + "}}";
        type = new Type.MapType(children.get(0), children.get(1));
      }
      default -> {
        StoredType stored = PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
        text = stored.declaration + ";";
        type = stored.declared;
      }
    }
    fields.add(Field.of(id, name, type, name.equals("key")));
    return repetition + " " + text.formatted(name);
  }

  private Group fillGroup(Group group) {
    for (int i = 0; i < group.getType().getFieldCount(); i++) {
      org.apache.parquet.schema.Type field = group.getType().getType(i);
      int count =
          field.isRepetition(Repetition.REPEATED)
              ? random.nextInt(4)
              : field.isRepetition(Repetition.OPTIONAL) && random.nextInt(5) == 0 ? 0 : 1;
      for (; count > 0; count--) {
        if (field.isPrimitive()) {
          addValue(group, i, field.asPrimitiveType());
        } else {
          fillGroup(group.addGroup(i));
        }
      }
    }
    return group;
  }

  private void addValue(Group group, int index, PrimitiveType type) {
    int number = random.nextInt(cardinality) - cardinality / 2;
    double real = hasNans && random.nextInt(200) == 0 ? Double.NaN : number / 4.0;
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(index, number % 2 == 0);
      case INT32 -> group.add(index, isUnconverted(type) ? number * 0x9E3779B9 : number * 37);
      case INT64 ->
          group.add(index, number * (isUnconverted(type) ? 0x9E3779B97F4A7C15L : 987_654_321L));
      case FLOAT -> group.add(index, (float) real);
      case DOUBLE -> group.add(index, random.nextBoolean() ? real : -real);
      case BINARY -> group.add(index, ("é" + number).repeat(Math.abs(number) % 30));
      case INT96 -> {
        ByteBuffer bytes = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putLong(Math.abs(number) * 1_234_567L).putInt(2_440_588 + number);
        group.add(index, Binary.fromConstantByteArray(bytes.array()));
      }
      case FIXED_LEN_BYTE_ARRAY -> {
        byte[] bytes = new byte[type.getTypeLength()];
        for (int i = 0; i < bytes.length; i++) {
          bytes[bytes.length - 1 - i] = (byte) (number >> Math.min(31, 8 * i));
        }
        group.add(index, Binary.fromConstantByteArray(bytes));
      }
    }
  }

  /** Such a column takes values of the whole range, whose deltas overflow. */
  private static boolean isUnconverted(PrimitiveType type) {
    return type.getLogicalTypeAnnotation() == null;
  }

  /** Adds LZ4 to the codecs that Isomer writes. */
  private static final class TestCodecFactory implements CompressionCodecFactory {
    @Override
    public BytesInputCompressor getCompressor(CompressionCodecName name) {
      return new BytesInputCompressor() {
        @Override
        public BytesInput compress(BytesInput page) throws IOException {
          byte[] bytes = page.toInputStream().readAllBytes();
          if (name != CompressionCodecName.LZ4_RAW) {
            return BytesInput.from(ParquetCodecFactory.compressPage(name, bytes));
          }
          Lz4Compressor lz4 = new Lz4Compressor();
          byte[] out = new byte[lz4.maxCompressedLength(bytes.length)];
          return BytesInput.from(out, 0, lz4.compress(bytes, 0, bytes.length, out, 0, out.length));
        }

        @Override
        public CompressionCodecName getCodecName() {
          return name;
        }

        @Override
        public void release() {}
      };
    }

    @Override
    public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
      return new ParquetCodecFactory().getDecompressor(name);
    }

    @Override
    public void release() {}
  }
}
