package dev.isomer.io.parquet.footer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.model.layout.EncodingFeature;
import dev.isomer.model.layout.PhysicalColumn;
import dev.isomer.model.schema.Type;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;

/**
 * Whether Spark wrote a file's dates and timestamps in the hybrid Julian-Gregorian calendar, as it
 * did before version 3 and still does if configured, and how to rebase them to the proleptic
 * Gregorian calendar.
 *
 * @param zone the writer's time zone, if the file records it
 */
public record CalendarMetadata(boolean legacyDates, boolean legacyInt96, String zone) {
  public static final CalendarMetadata PROLEPTIC = new CalendarMetadata(false, false, "UTC");

  private static final byte[] SPARK_KEY_PREFIX = "org.apache.spark.".getBytes(UTF_8);
  private static final byte[] ARROW_SCHEMA_KEY = "ARROW:schema".getBytes(UTF_8);
  private static final byte[] ORIGINAL_WRITER_KEY = "original.created.by".getBytes(UTF_8);
  private static final int FIRST_GREGORIAN_DAY = -141_427;
  // Before 1900 the two calendars also differ in time zone offsets.
  private static final long MICROS_AT_1900 = -2_208_988_800_000_000L;
  private static final long MILLIS_PER_DAY = 86_400_000;

  /**
   * Reads the footer's key-value list at the reader's position.
   *
   * @param arrowSchemaConsumer reads or skips the value of the Arrow schema's entry
   * @param onOtherWriter called for each key that Arrow or ParquetRewriter adds
   */
  static CalendarMetadata read(
      ThriftReader in, byte[] bytes, Runnable arrowSchemaConsumer, Runnable onOtherWriter) {
    boolean hasLegacyDates = false;
    boolean hasLegacyInt96 = false;
    String zone = PROLEPTIC.zone;
    for (int count = in.readListHeader(); count > 0; count--) {
      String key = "";
      boolean isArrowSchema = false;
      for (int field = in.nextField(0); field != 0; field = in.nextField(field)) {
        if (field == 1) {
          int start = in.skipBinary();
          isArrowSchema = isKey(ARROW_SCHEMA_KEY, bytes, start, in.getPosition());
          if (isArrowSchema || isKey(ORIGINAL_WRITER_KEY, bytes, start, in.getPosition())) {
            onOtherWriter.run();
          }
          key = stripSparkPrefix(bytes, start, in.getPosition());
          hasLegacyDates |= key.equals("legacyDateTime");
          hasLegacyInt96 |= key.equals("legacyINT96");
        } else if (isArrowSchema) {
          arrowSchemaConsumer.run();
        } else if (key.equals("version")) {
          String version = in.readString();
          hasLegacyDates |= version.startsWith("2.");
          hasLegacyInt96 |= version.startsWith("2.") || version.startsWith("3.0.");
        } else if (key.equals("timeZone")) {
          zone = in.readString();
        } else {
          in.skip();
        }
      }
    }
    return hasLegacyDates || hasLegacyInt96
        ? new CalendarMetadata(hasLegacyDates, hasLegacyInt96, zone)
        : PROLEPTIC;
  }

  private static boolean isKey(byte[] key, byte[] bytes, int start, int end) {
    return Arrays.equals(bytes, start, end, key, 0, key.length);
  }

  private static String stripSparkPrefix(byte[] bytes, int start, int end) {
    int suffixStart = start + SPARK_KEY_PREFIX.length;
    return suffixStart <= end
            && Arrays.equals(
                bytes, start, suffixStart, SPARK_KEY_PREFIX, 0, SPARK_KEY_PREFIX.length)
        ? new String(bytes, suffixStart, end - suffixStart, UTF_8)
        : "";
  }

  public boolean isLegacy(PhysicalColumn column) {
    return column.features().contains(EncodingFeature.INT96)
        ? legacyInt96
        : legacyDates && (column.kind() == Type.Kind.DATE || column.kind() == Type.Kind.TIMESTAMP);
  }

  /** Whether the calendars can disagree on a date or timestamp value. */
  public static boolean isPreGregorian(Object value) {
    return value instanceof Integer days
        ? days < FIRST_GREGORIAN_DAY
        : (Long) value < MICROS_AT_1900;
  }

  /**
   * Returns the proleptic date or timestamp that has the same local date and time fields as the
   * legacy {@code value}.
   */
  public Object rebase(Object value) {
    if (!isPreGregorian(value)) {
      return value;
    }
    if (value instanceof Integer days) {
      return (int)
          toLegacyLocalDateTime(days * MILLIS_PER_DAY, ZoneOffset.UTC).toLocalDate().toEpochDay();
    }
    long micros = (Long) value;
    ZoneId writerZone = ZoneId.of(zone, ZoneId.SHORT_IDS);
    long seconds =
        toLegacyLocalDateTime(Math.floorDiv(micros, 1000), writerZone)
            .atZone(writerZone)
            .toEpochSecond();
    return seconds * 1_000_000 + Math.floorMod(micros, 1_000_000);
  }

  private static LocalDateTime toLegacyLocalDateTime(long millis, ZoneId zone) {
    Calendar legacyCalendar = new GregorianCalendar(TimeZone.getTimeZone(zone), Locale.ROOT);
    legacyCalendar.setTimeInMillis(millis);
    int year = legacyCalendar.get(Calendar.YEAR);
    // Days are added last, since the Julian calendar has leap days that the other lacks.
    return LocalDateTime.of(
            legacyCalendar.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
            legacyCalendar.get(Calendar.MONTH) + 1,
            1,
            legacyCalendar.get(Calendar.HOUR_OF_DAY),
            legacyCalendar.get(Calendar.MINUTE),
            legacyCalendar.get(Calendar.SECOND))
        .plusDays(legacyCalendar.get(Calendar.DAY_OF_MONTH) - 1L);
  }
}
