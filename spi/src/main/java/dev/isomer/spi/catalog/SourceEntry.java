package dev.isomer.spi.catalog;

import dev.isomer.spi.storage.CredentialsVendor;
import java.util.Optional;

/** An entry, and the vendor of credentials for its location if the catalog may have any. */
public record SourceEntry(RegisteredEntry registered, Optional<CredentialsVendor> vendor) {
  public static SourceEntry withoutCredentials(RegisteredEntry registered) {
    return new SourceEntry(registered, Optional.empty());
  }
}
