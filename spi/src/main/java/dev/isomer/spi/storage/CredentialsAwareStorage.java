package dev.isomer.spi.storage;

import dev.isomer.model.io.Storage;
import java.util.function.Supplier;

/** A plugin's storage that can use vended credentials. Any other always uses its own. */
public interface CredentialsAwareStorage extends Storage {
  /**
   * Returns a view that shares this instance's connections and limits, and is never closed.
   *
   * @param credentials cached and renewed by the caller, and so to be called for every request
   */
  Storage withCredentials(Supplier<StorageCredentials> credentials);
}
