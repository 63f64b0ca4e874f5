package dev.isomer.catalog.iceberg;

import dev.isomer.spi.storage.CredentialsVendor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Vends the credentials that came with a table, and then loads the table again for each renewal:
 * the separate credentials endpoint is optional. The protocol has no access levels.
 */
final class RestCredentialsVendor implements CredentialsVendor {
  private final AtomicReference<@Nullable VendedCredentials> initialCredentials;
  private final Supplier<VendedCredentials> loader;

  RestCredentialsVendor(VendedCredentials initialCredentials, Supplier<VendedCredentials> loader) {
    this.initialCredentials = new AtomicReference<>(initialCredentials);
    this.loader = loader;
  }

  @Override
  public VendedCredentials fetchCredentials(Access access) {
    VendedCredentials initial = initialCredentials.getAndSet(null);
    return initial == null ? loader.get() : initial;
  }
}
