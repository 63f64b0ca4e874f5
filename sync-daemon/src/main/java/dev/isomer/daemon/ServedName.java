package dev.isomer.daemon;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.options.ConfiguredTable;
import dev.isomer.table.TableReference;
import java.util.Optional;

/** A table's name in the served catalog. It depends only on how the table is configured. */
public record ServedName(String namespace, String table) {
  /** For a table that has no parent directory. */
  private static final String DEFAULT_NAMESPACE = "default";

  /** Returns empty for a malformed catalog name, which the table's status reports. */
  static Optional<ServedName> findName(String tableName) {
    TableReference reference = TableReference.parse(tableName);
    if (reference instanceof TableReference.Path path) {
      Location root =
          ConfiguredTable.findNamedDirectory(tableName)
              .orElseGet(() -> path.location().getParent().getParent());
      String parentName = root.getParent().equals(root) ? "" : root.getParent().getName();
      return Optional.of(
          new ServedName(parentName.isEmpty() ? DEFAULT_NAMESPACE : parentName, root.getName()));
    }
    try {
      return reference.toCatalogName().map(name -> new ServedName(name.namespace(), name.table()));
    } catch (IsomerException e) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return namespace + "." + table;
  }
}
