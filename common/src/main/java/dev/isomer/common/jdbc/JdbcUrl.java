package dev.isomer.common.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A JDBC URL, split so that its secrets reach the driver only as properties: drivers log URLs and
 * echo them in exceptions.
 *
 * @param text the URL without its secret parameters
 * @param secrets the decoded secret parameters, by name
 */
public record JdbcUrl(Dialect dialect, String text, Map<String, String> secrets) {
  /** The supported databases. */
  public enum Dialect {
    SQLITE,
    POSTGRESQL,
    DUCKDB;

    public String getUrlPrefix() {
      return "jdbc:" + name().toLowerCase(Locale.ROOT) + ":";
    }
  }

  public JdbcUrl {
    secrets = Map.copyOf(secrets);
  }

  /**
   * Parses a URL of one of {@code dialects}.
   *
   * @throws IllegalArgumentException with a message that does not contain {@code url}
   */
  public static JdbcUrl parse(String url, List<Dialect> dialects) {
    Dialect dialect =
        dialects.stream()
            .filter(candidate -> url.startsWith(candidate.getUrlPrefix()))
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "expected a JDBC URL such as jdbc:sqlite:FILE or jdbc:postgresql://HOST/DATABASE?user=NAME"));
    if (url.matches("(?s)jdbc:postgresql://([^/?]*@|[^/?]*:(?!\\d+[/,?])[^/?\\]]*[/?].*@).*")) {
      throw new IllegalArgumentException(
          "PostgreSQL's driver does not accept USER:PASSWORD@HOST; append ?user=NAME to the URL");
    }
    String[] parts = url.split("\\?", 2);
    Map<String, String> secrets = new HashMap<>();
    List<String> parameters = new ArrayList<>();
    for (String parameter : parts.length == 1 ? new String[0] : parts[1].split("&", -1)) {
      String[] nameAndValue = parameter.split("=", 2);
      if (nameAndValue.length == 2 && nameAndValue[0].matches("(?i).*(password|secret|token)")) {
        secrets.put(nameAndValue[0], decodeSecret(nameAndValue[0], nameAndValue[1]));
      } else {
        parameters.add(parameter);
      }
    }
    String text = parts[0] + (parameters.isEmpty() ? "" : "?" + String.join("&", parameters));
    if (text.matches("(?is).*[^\\w/]password=.*")) {
      throw new IllegalArgumentException("the parameter password must follow ? or &");
    }
    return new JdbcUrl(dialect, text, secrets);
  }

  private static String decodeSecret(String name, String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException ignored) {
      // Its message quotes the value.
      throw new IllegalArgumentException("the parameter " + name + " is not percent-encoded");
    }
  }

  /** Returns this URL with {@code password}, unless it has one. */
  public JdbcUrl withDefaultPassword(String password) {
    Map<String, String> updated = new HashMap<>(secrets);
    updated.putIfAbsent("password", password);
    return new JdbcUrl(dialect, text, updated);
  }

  @Override
  public String toString() {
    return text;
  }
}
