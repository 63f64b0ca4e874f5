package dev.isomer.cloud;

import dev.isomer.model.Location;

/** The requests that write one object: either {@link #putObject}, or parts and a last part. */
public interface Upload {
  void putObject(RequestBodyBuffer body);

  /** {@code part} has {@link ObjectStorage#PART_SIZE} bytes. */
  void putPart(RequestBodyBuffer part);

  /** Whether {@link #tryCopyPart} can succeed for {@code source}. */
  default boolean canCopyParts(Location source) {
    return false;
  }

  /**
   * Has the server append one part of {@code source}, from {@code offset}. Returns false, without
   * appending anything, if it refuses.
   */
  default boolean tryCopyPart(Location source, long offset) {
    return false;
  }

  /** Sends the last part, and makes the object visible. */
  void complete(RequestBodyBuffer lastPart);

  /** Discards the parts after a failure, on a store that would otherwise keep and bill them. */
  default void abort() {}
}
