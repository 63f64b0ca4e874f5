package dev.isomer.catalog.unity;

import dev.isomer.model.IsomerException;

/** The two levels of a namespace. */
record UnitySchema(String catalogName, String schemaName) {
  static UnitySchema parse(String namespace) {
    String[] names = namespace.split("\\.", -1);
    if (names.length != 2 || !isValidName(names[0]) || !isValidName(names[1])) {
      throw new IsomerException(
          "'" + namespace + "' is not the name of a schema in Unity Catalog.",
          "Write unity:CATALOG.SCHEMA.TABLE for a table, and --unity-schema CATALOG.SCHEMA.");
    }
    return new UnitySchema(names[0], names[1]);
  }

  /** The rule that all servers share. The open source server allows fewer characters. */
  static boolean isValidName(String name) {
    return name.matches("[^./ \\p{Cntrl}]{1,255}");
  }
}
