package dev.isomer.spi.option;

import dev.isomer.model.Location;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parsers and formatters of {@link OptionType}. Errors do not quote a URL, a location or a map
 * entry, which may contain credentials.
 */
final class OptionTexts {
  private static final long MAX_DAYS = 36_500;
  private static final Map<String, Long> MILLIS_PER_UNIT =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

  private OptionTexts() {}

  static boolean parseBoolean(String text) {
    return switch (normalizeText(text)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw createException(text, "true or false");
    };
  }

  static int parseInteger(String text, int min, int max) {
    String digits = text.strip();
    if (!digits.matches("[-+]?\\d{1,10}")
        || Long.parseLong(digits) < min
        || Long.parseLong(digits) > max) {
      throw createException(text, "an integer from " + min + " to " + max);
    }
    return Integer.parseInt(digits);
  }

  static int findConstantIndex(String text, List<String> names) {
    int index = names.indexOf(formatConstant(text));
    if (index < 0) {
      throw createException(text, "one of " + String.join(", ", names));
    }
    return index;
  }

  static String formatConstant(Object constant) {
    return normalizeText(constant.toString()).replace('_', '-');
  }

  /** Unlike {@link ByteSize#format}, never rounds. */
  static String formatSize(long bytes) {
    List<String> units = List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB");
    int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, units.size() - 1);
    return (bytes >> (10 * power)) + units.get(power);
  }

  static Duration parseDuration(String text) {
    Matcher matcher =
        Pattern.compile("(\\d{1,15}(?:\\.\\d+)?) ?([a-z]+)").matcher(normalizeText(text));
    Long unitMillis = matcher.matches() ? MILLIS_PER_UNIT.get(matcher.group(2)) : null;
    if (unitMillis == null) {
      throw createException(text, "a duration such as 200ms, 5s or 10m");
    }
    Duration duration =
        Duration.ofMillis((long) (Double.parseDouble(matcher.group(1)) * unitMillis));
    if (duration.toDays() > MAX_DAYS) {
      throw new IllegalArgumentException("'" + text + "' is more than a hundred years");
    }
    return duration;
  }

  static String formatDuration(Duration duration) {
    long millis = duration.toMillis();
    for (String unit : List.of("d", "h", "m", "s")) {
      long unitMillis = MILLIS_PER_UNIT.getOrDefault(unit, 1L);
      if (millis != 0 && millis % unitMillis == 0) {
        return millis / unitMillis + unit;
      }
    }
    return millis + "ms";
  }

  static ZoneId parseZone(String text) {
    try {
      return ZoneId.of(text, ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      throw createException(text, "a time zone such as America/Los_Angeles or +02:00");
    }
  }

  static URI parseUrl(String text) {
    if (!text.matches("https?://[^/@\\s]+(/\\S*)?")) {
      throw new IllegalArgumentException("expected an http or https URL without credentials");
    }
    return URI.create(text);
  }

  static Location parseLocation(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("the path is empty; write . for the working directory");
    }
    Location.requireNoCredentials(text);
    return Location.of(text);
  }

  static Map<String, String> parseMap(List<String> texts) {
    Map<String, String> entries = new TreeMap<>();
    for (String text : texts) {
      int separatorIndex = text.indexOf('=');
      if (separatorIndex < 1) {
        throw new IllegalArgumentException("expected KEY=VALUE");
      }
      entries.put(text.substring(0, separatorIndex), text.substring(separatorIndex + 1));
    }
    return Collections.unmodifiableMap(entries);
  }

  static List<String> formatMap(Map<String, String> entries) {
    return entries.entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .map(entry -> entry.getKey() + "=" + entry.getValue())
        .toList();
  }

  private static String normalizeText(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }

  private static IllegalArgumentException createException(String text, String expected) {
    return new IllegalArgumentException("'" + text + "' is not " + expected);
  }
}
