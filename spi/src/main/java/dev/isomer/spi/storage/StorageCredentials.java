package dev.isomer.spi.storage;

import dev.isomer.model.IsomerException;
import dev.isomer.spi.option.Secret;
import java.net.URI;
import java.util.Optional;

/** Credentials that a catalog vends for a store. {@code toString} reveals none of them. */
public sealed interface StorageCredentials {
  /** A key that signs requests, and where the catalog says that the store is. */
  record AccessKey(
      Secret keyId,
      Secret secretKey,
      Optional<Secret> sessionToken,
      Optional<String> region,
      Optional<URI> endpoint)
      implements StorageCredentials {}

  /** A shared access signature: a URL query, with or without the leading question mark. */
  record SasToken(Secret token) implements StorageCredentials {}

  /** An OAuth 2.0 access token. */
  record BearerToken(Secret token) implements StorageCredentials {}

  /** Returns these credentials as the kind that a store needs. */
  default <T extends StorageCredentials> T requireKind(Class<T> kind) {
    if (!kind.isInstance(this)) {
      throw new IsomerException(
          "The catalog vended credentials of the kind %s, but the table's store needs %s."
              .formatted(getClass().getSimpleName(), kind.getSimpleName()),
          "Correct the catalog's storage settings, or give --no-vended-credentials.");
    }
    return kind.cast(this);
  }
}
