package dev.isomer.ducklake;

import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses values in DuckDB's text form, which the catalog uses for defaults, partition values and
 * inlined rows. Invalid text throws IllegalArgumentException.
 */
final class ValueParser {
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4,})-(\\d\\d)-(\\d\\d)( \\(BC\\))?(?:[ T]([\\d:.]+)(Z|[+-][\\d:]+)?)?( BC)?");

  /**
   * DuckLake writes the fields of an inlined struct as SQL literals, unless the catalog is DuckDB.
   */
  private static final Pattern SQL_CAST = Pattern.compile("CAST\\('(.*)' AS [^']+\\)");

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private ValueParser() {}

  /** Returns a value of the class that {@link Type.Kind} specifies. */
  static Object parseValue(Type type, String text) {
    try {
      return switch (type.kind()) {
        case BOOLEAN -> parseBoolean(text);
        case BYTE, SHORT, INT -> Integer.valueOf(text);
        case LONG -> Long.valueOf(text);
        case FLOAT -> Float.valueOf(normalizeFloat(text));
        case DOUBLE -> Double.valueOf(normalizeFloat(text));
        case DECIMAL -> new BigDecimal(text).setScale(((Type.Decimal) type).scale());
        case DATE -> parseDate(text);
        case TIME -> parseNanoOfDay(text) / 1000;
        case TIMESTAMP, LOCAL_TIMESTAMP -> parseTimestamp(text, MICROS_PER_SECOND);
        case TIMESTAMP_NANOS, LOCAL_TIMESTAMP_NANOS -> parseTimestamp(text, NANOS_PER_SECOND);
        case STRING -> text;
        case BINARY, FIXED -> parseBlob(text);
        case UUID -> ByteBuffer.wrap(HexFormat.of().parseHex(text.replace("-", "")));
        case STRUCT -> parseStruct(type, text);
        case LIST -> parseList(type, text);
        case MAP -> parseMap(type, text);
        case VARIANT, VOID -> throw new IllegalArgumentException("a " + type + " has no text form");
      };
    } catch (ArithmeticException | DateTimeException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  static boolean parseBoolean(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "1" -> true;
      case "false", "f", "0" -> false;
      default -> throw new IllegalArgumentException("'" + text + "' is not a boolean");
    };
  }

  private static String normalizeFloat(String text) {
    return text.replaceFirst("(?i)inf(inity)?$", "Infinity").replaceFirst("(?i)^-?nan$", "NaN");
  }

  /** DuckDB writes an infinity to Parquet as the largest value of the physical type. */
  private static int getInfinitySign(String text) {
    return text.equals("infinity") ? 1 : text.equals("-infinity") ? -1 : 0;
  }

  private static int parseDate(String text) {
    return getInfinitySign(text) != 0
        ? getInfinitySign(text) * Integer.MAX_VALUE
        : Math.toIntExact(LocalDate.ofInstant(parseInstant(text), ZoneOffset.UTC).toEpochDay());
  }

  private static long parseTimestamp(String text, long unitsPerSecond) {
    if (getInfinitySign(text) != 0) {
      return getInfinitySign(text) * Long.MAX_VALUE;
    }
    Instant instant = parseInstant(text);
    return BigDecimal.valueOf(instant.getEpochSecond())
        .add(BigDecimal.valueOf(instant.getNano(), 9))
        .multiply(BigDecimal.valueOf(unitsPerSecond))
        .longValueExact();
  }

  /** Text without an offset is in UTC. */
  static Instant parseInstant(@Nullable String text) {
    Matcher parts = TIMESTAMP.matcher(String.valueOf(text));
    if (!parts.matches()) {
      throw new IllegalArgumentException("'" + text + "' is not a timestamp");
    }
    int year = Integer.parseInt(parts.group(1));
    boolean isBeforeChrist = parts.group(4) != null || parts.group(7) != null;
    return LocalDate.of(
            isBeforeChrist ? 1 - year : year,
            Integer.parseInt(parts.group(2)),
            Integer.parseInt(parts.group(3)))
        .atStartOfDay()
        .plusNanos(parts.group(5) == null ? 0 : parseNanoOfDay(parts.group(5)))
        .toInstant(parts.group(6) == null ? ZoneOffset.UTC : ZoneOffset.of(parts.group(6)));
  }

  private static long parseNanoOfDay(String text) {
    return text.equals("24:00:00")
        ? Duration.ofDays(1).toNanos()
        : LocalTime.parse(text).toNanoOfDay();
  }

  /** Every byte that is not printable ASCII, a backslash included, is written as {@code \xHH}. */
  private static ByteBuffer parseBlob(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int index = 0;
    while (index < text.length()) {
      char character = text.charAt(index);
      boolean isEscape = text.startsWith("\\x", index) && index + 4 <= text.length();
      if (!isEscape && (character == '\\' || character > 0x7f)) {
        throw new IllegalArgumentException("a blob has an invalid character at index " + index);
      }
      bytes.write(isEscape ? HexFormat.fromHexDigits(text, index + 2, index + 4) : character);
      index += isEscape ? 4 : 1;
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  private static List<@Nullable Object> parseStruct(Type type, String text) {
    List<String> names = type.children().stream().map(Field::name).toList();
    List<@Nullable Object> values = new ArrayList<>(Collections.nCopies(names.size(), null));
    for (String item : NestedText.splitItems(text, '{', '}')) {
      List<String> nameAndValue = NestedText.splitPair(item, ':');
      String name = NestedText.removeQuotes(nameAndValue.get(0));
      int index =
          IntStream.range(0, names.size())
              .filter(candidate -> names.get(candidate).equalsIgnoreCase(name))
              .findFirst()
              .orElseThrow(() -> new IllegalArgumentException("the struct has no field " + name));
      values.set(index, parseItem(type.children().get(index), nameAndValue.get(1)));
    }
    return values;
  }

  private static List<@Nullable Object> parseList(Type type, String text) {
    List<@Nullable Object> values = new ArrayList<>();
    for (String item : NestedText.splitItems(text, '[', ']')) {
      values.add(parseItem(type.children().get(0), item));
    }
    return values;
  }

  private static List<Object> parseMap(Type type, String text) {
    List<Object> entries = new ArrayList<>();
    for (String item : NestedText.splitItems(text, '{', '}')) {
      List<String> keyAndValue = NestedText.splitPair(item, '=');
      entries.add(
          Arrays.asList(
              parseItem(type.children().get(0), keyAndValue.get(0)),
              parseItem(type.children().get(1), keyAndValue.get(1))));
    }
    return entries;
  }

  private static @Nullable Object parseItem(Field field, String item) {
    Type type = field.type();
    if (item.equalsIgnoreCase("NULL")) {
      return null;
    } else if (!type.children().isEmpty()) {
      return parseValue(type, item);
    }
    Matcher cast = SQL_CAST.matcher(item);
    return parseValue(type, cast.matches() ? cast.group(1) : NestedText.removeQuotes(item));
  }
}
