package dev.isomer.ducklake;

import dev.isomer.model.Location;
import java.sql.ResultSet;
import java.sql.SQLException;

/** The columns {@code path} and {@code path_is_relative} of a schema, table or file. */
record StoredPath(String text, boolean isRelative) {
  /** A null path stands for the parent's directory. */
  static StoredPath read(ResultSet row, String columnPrefix) throws SQLException {
    String text = row.getString(columnPrefix + "path");
    String isRelative = row.getString(columnPrefix + "path_is_relative");
    return text == null
        ? new StoredPath("", true)
        : new StoredPath(text, isRelative != null && ValueParser.parseBoolean(isRelative));
  }

  /** A path that is not relative to its parent can still be relative to the working directory. */
  Location resolve(Location parent) {
    return isRelative ? parent.resolve(text) : Location.of(text);
  }
}
