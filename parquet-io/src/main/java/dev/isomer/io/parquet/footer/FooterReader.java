package dev.isomer.io.parquet.footer;

import static java.util.Objects.requireNonNull;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.EncodingFeature;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads Parquet footers, usually with one ranged request each. It adapts the read size to previous
 * footers and caches their schemas, so one instance should be reused for many files. Thread-safe.
 */
public final class FooterReader {
  /** Larger footers are refused. */
  public static final int MAX_FOOTER_BYTES = 256 << 20;

  private static final int TRAILER_BYTES = 8;
  private static final int MAGIC = 0x31524150;
  private static final int ENCRYPTED_MAGIC = 0x45524150;
  private static final int DEFAULT_READ_BYTES = 64 * 1024;
  private static final int MAX_ESTIMATED_READ_BYTES = 4 << 20;
  private static final int MAX_CACHED_SCHEMAS = 256;

  private record CachedSchema(ByteBuffer encoded, FooterSchema schema) {}

  private final Storage storage;
  private final Map<ByteBuffer, CachedSchema> schemaCache = new ConcurrentHashMap<>();
  private final AtomicInteger maxFooterLength = new AtomicInteger();
  private final ArrowSchemaReader arrowSchemaReader = new ArrowSchemaReader();
  private volatile @Nullable CachedSchema lastSchema;
  private volatile WriterTrust latestWriter = WriterTrust.UNKNOWN;
  // Statistics are half the cost of a footer, so they are skipped until a caller has used them.
  private volatile boolean usesStatistics;

  public FooterReader(Storage storage) {
    this.storage = storage;
  }

  public ParquetFooter readFooter(Location file) {
    return readFooter(file, 0);
  }

  /** A correct {@code expectedSize} saves a request on a store without suffix ranges. */
  public ParquetFooter readFooter(Location file, long expectedSize) {
    Storage.TailBytes tail = storage.readTail(file, estimateFooterSize(file), expectedSize);
    int length = readFooterLength(file, tail) + TRAILER_BYTES;
    if (length > maxFooterLength.get()) {
      maxFooterLength.accumulateAndGet(length, Math::max);
    }
    if (length > tail.bytes().remaining()) {
      tail = storage.readTail(file, length, tail.fileSize());
    }
    return decodeFooter(file, tail, length);
  }

  private ParquetFooter decodeFooter(Location file, Storage.TailBytes tail, int length) {
    try {
      return decodeMetadata(file, tail, length);
    } catch (RuntimeException e) {
      throw IsomerException.createCorruptFileException("data file", file, e);
    }
  }

  private int estimateFooterSize(Location file) {
    int maxLength = maxFooterLength.get();
    int estimate = Math.min(maxLength + maxLength / 8, MAX_ESTIMATED_READ_BYTES);
    int size = Math.max(estimate, storage.getFooterReadSize(file));
    return size > 0 ? size : DEFAULT_READ_BYTES;
  }

  private static int readFooterLength(Location file, Storage.TailBytes tail) {
    ByteBuffer bytes = tail.bytes().slice().order(ByteOrder.LITTLE_ENDIAN);
    int magic = bytes.limit() < TRAILER_BYTES ? 0 : bytes.getInt(bytes.limit() - Integer.BYTES);
    if (magic == ENCRYPTED_MAGIC) {
      throw new RefusedException(
          "The data file " + file + " is encrypted, so its schema cannot be checked.",
          "Rewrite the table without Parquet encryption.");
    }
    if (magic != MAGIC) {
      throw IsomerException.createCorruptFileException(
          "data file", file, "it does not end as Parquet files do");
    }
    int length = bytes.getInt(bytes.limit() - TRAILER_BYTES);
    if (length <= 0 || length > tail.fileSize() - TRAILER_BYTES) {
      throw IsomerException.createCorruptFileException(
          "data file", file, "its footer is longer than the file");
    }
    if (length > MAX_FOOTER_BYTES) {
      throw new RefusedException(
          "The footer of " + file + " is larger than the limit of 256 MiB.",
          "Rewrite the file with fewer row groups.");
    }
    return length;
  }

  @SuppressWarnings("ByteBufferBackingArray") // The offset and limit are both applied.
  private ParquetFooter decodeMetadata(Location file, Storage.TailBytes tail, int length) {
    boolean readsStatistics = usesStatistics;
    byte[] bytes = tail.bytes().array();
    int end = tail.bytes().arrayOffset() + tail.bytes().limit();
    ThriftReader in = new ThriftReader(bytes, end - length, end - TRAILER_BYTES);
    FooterSchema schema = null;
    RowGroupStats rowGroupStats = null;
    CalendarMetadata calendarMetadata = CalendarMetadata.PROLEPTIC;
    Set<EncodingFeature> fileFeatures = EnumSet.noneOf(EncodingFeature.class);
    WriterTrust writer = WriterTrust.UNKNOWN;
    AtomicBoolean hasOtherWriter = new AtomicBoolean();
    for (int field = in.nextField(0); field != 0; field = in.nextField(field)) {
      switch (field) {
        case 2 -> schema = readSchema(in, bytes, end);
        case 4 ->
            rowGroupStats =
                new RowGroupStats(
                    in,
                    bytes,
                    requireNonNull(schema, "it has no schema"),
                    fileFeatures,
                    readsStatistics);
        case 5 ->
            calendarMetadata =
                CalendarMetadata.read(
                    in,
                    bytes,
                    () ->
                        fileFeatures.addAll(
                            arrowSchemaReader.readFeatures(
                                bytes, in.skipBinary(), in.getPosition())),
                    () -> hasOtherWriter.set(true));
        case 6 -> writer = parseWriter(in.readString());
        default -> in.skip();
      }
    }
    requireNonNull(schema, "it has no schema");
    requireNonNull(rowGroupStats, "it has no list of row groups");
    if (!readsStatistics) {
      Supplier<RowGroupStats> statisticsLoader =
          () -> {
            usesStatistics = true;
            return decodeFooter(file, tail, length).getRowGroupStats();
          };
      return new ParquetFooter(
          tail, schema, rowGroupStats, statisticsLoader, calendarMetadata, fileFeatures);
    }
    rowGroupStats.discardUntrustedStatistics(writer);
    // parquet-java's merge tools copy another writer's chunks and bounds under their own name.
    if (writer.hasTotalFloatOrder() && !hasOtherWriter.get()) {
      rowGroupStats.applyTotalFloatOrder();
    }
    return new ParquetFooter(tail, schema, rowGroupStats, null, calendarMetadata, fileFeatures);
  }

  private WriterTrust parseWriter(String createdBy) {
    WriterTrust writer = latestWriter;
    if (!writer.createdBy().equals(createdBy)) {
      writer = WriterTrust.parse(createdBy);
      latestWriter = writer;
    }
    return writer;
  }

  private FooterSchema readSchema(ThriftReader in, byte[] bytes, int end) {
    int start = in.getPosition();
    CachedSchema cached = lastSchema;
    // The encoding is self-delimiting, so a matching prefix is the same schema.
    if (cached != null) {
      int length = cached.encoded.remaining();
      if (length <= end - start && cached.encoded.equals(ByteBuffer.wrap(bytes, start, length))) {
        in.advance(length);
        return cached.schema;
      }
    }
    in.skip();
    ByteBuffer encoded = ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, in.getPosition()));
    if (schemaCache.size() >= MAX_CACHED_SCHEMAS) {
      schemaCache.clear();
    }
    cached =
        schemaCache.computeIfAbsent(
            encoded,
            key ->
                new CachedSchema(key, SchemaDecoder.decode(new ThriftReader(bytes, start, end))));
    lastSchema = cached;
    return cached.schema;
  }
}
