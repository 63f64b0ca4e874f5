package dev.isomer.catalog.hive;

/** A metastore's rejection of a call. {@link HiveCatalog} translates it for the user. */
final class MetastoreException extends RuntimeException {
  enum Kind {
    NOT_FOUND,
    /** The object exists already, or has changed since it was read. */
    CONFLICT,
    /** The request is invalid, and repeating it cannot succeed. */
    INVALID,
    /** Hive's MetaException, or an exception that the method does not declare. */
    SERVER_ERROR
  }

  private final Kind kind;

  MetastoreException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  boolean hasKind(Kind expected) {
    return kind == expected;
  }
}
