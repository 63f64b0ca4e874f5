package dev.isomer.spi.storage;

import dev.isomer.model.io.Storage;
import dev.isomer.spi.Plugin;
import dev.isomer.spi.option.OptionValues;
import java.util.Set;

/**
 * Serves the locations of one URI scheme, which is the plugin's name. Targets store hashes of
 * locations, so the name must never change.
 */
public interface StoragePlugin extends Plugin {
  /** Returns other schemes that address the same files. Locations are normalized to the name. */
  default Set<String> getSchemeAliases() {
    return Set.of();
  }

  /**
   * Returns schemes that address the same files, and that locations keep, because an engine may be
   * configured for only one of them. Two such locations are equal if their keys and their {@link
   * #getCanonicalAuthority canonical authorities} are.
   */
  default Set<String> getPreservedSchemes() {
    return Set.of();
  }

  /** Returns one spelling for all authorities of a bucket. It must never change. */
  default String getCanonicalAuthority(String authority) {
    return authority;
  }

  /**
   * Called when the scheme is first used. The caller closes the result.
   *
   * @param options the values of the process-scoped options
   */
  Storage createStorage(OptionValues options);

  /** Returns whether {@code queue} has the form of an address of this store's event queues. */
  default boolean isQueueAddress(String queue) {
    return false;
  }

  /**
   * Called only with an address that {@link #isQueueAddress} accepts. The caller closes the result.
   */
  default EventSource openEventSource(String queue) {
    throw new UnsupportedOperationException(getName() + " has no event queues");
  }
}
