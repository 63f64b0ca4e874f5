package dev.isomer.spi.storage;

import dev.isomer.model.IsomerException;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import java.time.Instant;
import java.util.Optional;

/** Obtains temporary credentials for one table's directory. Thread-safe. */
public interface CredentialsVendor {
  /** Declared by each catalog plugin that vends credentials. */
  OptionKey<Boolean> OPTION =
      OptionKey.ofProcess(
          "vended-credentials",
          OptionType.BOOLEAN,
          "Use the storage credentials that a source's catalog vends (the default), or only your own.");

  enum Access {
    READ,
    READ_WRITE
  }

  /** {@code expiration} is empty if the catalog does not state it. */
  record VendedCredentials(StorageCredentials credentials, Optional<Instant> expiration) {}

  /**
   * Requests credentials, which may allow less than {@code access}. The caller caches them.
   *
   * @throws IsomerException that is not retryable if the catalog refuses or has none
   */
  VendedCredentials fetchCredentials(Access access);
}
