package dev.isomer.cloud;

import dev.isomer.model.Location;
import java.util.Locale;

/** The kinds of request that need different permissions. */
public enum StoreOperation {
  READ,
  LIST,
  WRITE,
  DELETE;

  /** Returns a clause for an error message, such as "read s3://bucket/key". */
  public String describeRequest(Location location) {
    return name().toLowerCase(Locale.ROOT) + " " + location;
  }
}
