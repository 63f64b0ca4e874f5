package dev.isomer.storage.azure;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import java.util.Optional;

/** The authority of a location: {@code CONTAINER@HOST}, or a container of the default account. */
record ContainerAddress(String name, AccountAddress account) {
  /**
   * Returns empty if {@code authority} is malformed, or needs a default account and none is set.
   */
  static Optional<ContainerAddress> parse(String authority, AzureSettings settings) {
    int separatorIndex = authority.lastIndexOf('@');
    if (separatorIndex >= 0) {
      return AccountAddress.parse(authority.substring(separatorIndex + 1))
          .map(account -> new ContainerAddress(authority.substring(0, separatorIndex), account));
    }
    return authority.contains(".")
        ? Optional.empty()
        : settings.findDefaultAccount().map(account -> new ContainerAddress(authority, account));
  }

  static ContainerAddress of(Location location, AzureSettings settings) {
    return parse(location.getBucket(), settings)
        .orElseThrow(
            () ->
                new IsomerException(
                    location + " does not name an Azure container and its storage account.",
                    "Write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, or write az://CONTAINER/PATH and set AZURE_STORAGE_ACCOUNT_NAME."));
  }

  /** Stored in hashes, so its form must never change. */
  String getCanonicalAuthority() {
    return name + "@" + account.toCanonical().getHost("dfs");
  }
}
