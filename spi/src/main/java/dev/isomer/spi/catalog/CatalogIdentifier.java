package dev.isomer.spi.catalog;

import dev.isomer.model.IsomerException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table's name in a catalog: {@code glue:sales.orders}, {@code rest:eu.sales.*}. A table name
 * with a dot, a slash or a # is quoted with backticks: {@code rest:sales.`v1.orders`}.
 *
 * @param address present if the name says where its catalog is: {@code ducklake:ADDRESS#main.t}
 */
public record CatalogIdentifier(
    String catalog, Optional<String> address, String namespace, String table) {
  private static final Pattern IDENTIFIER_PATTERN =
      Pattern.compile("([^/]+?)\\.(?:`(.+)`|([^./]+))");

  public CatalogIdentifier(String catalog, String namespace, String table) {
    this(catalog, Optional.empty(), namespace, table);
  }

  /** Splits {@code identifier} at its last dot outside backticks. */
  public static CatalogIdentifier of(String catalog, String identifier) {
    Matcher matcher = IDENTIFIER_PATTERN.matcher(identifier);
    if (!matcher.matches()) {
      throw new IsomerException(
          catalog + ":" + identifier + " is not a catalog name.",
          "Write " + catalog + ":NAMESPACE.TABLE, with * as TABLE for all of them.");
    }
    String quotedTable = matcher.group(2);
    return new CatalogIdentifier(
        catalog, matcher.group(1), quotedTable == null ? matcher.group(3) : quotedTable);
  }

  public CatalogIdentifier withAddress(Optional<String> newAddress) {
    return new CatalogIdentifier(catalog, newAddress, namespace, table);
  }

  public CatalogIdentifier withTable(String newTable) {
    return new CatalogIdentifier(catalog, address, namespace, newTable);
  }

  /** Returns the text before the namespace. */
  public static String formatPrefix(String catalog, Optional<String> address) {
    return catalog + ":" + (address.isPresent() ? address.get() + "#" : "");
  }

  public boolean isWildcard() {
    return table.equals("*");
  }

  @Override
  public String toString() {
    boolean needsQuotes =
        table.contains(".") || table.contains("/") || table.contains("#") || table.startsWith("`");
    return formatPrefix(catalog, address)
        + namespace
        + "."
        + (needsQuotes ? "`" + table + "`" : table);
  }
}
