package dev.isomer.spi.storage;

import dev.isomer.model.Location;
import java.util.Optional;

/** A storage that selects credentials by directory. */
public interface CredentialsRouter {
  /**
   * Replaces the source of the credentials for {@code directory} and the files below it. With an
   * empty {@code vendor}, the process's own credentials apply again. Makes no request.
   */
  void setCredentialsVendor(Location directory, Optional<CredentialsVendor> vendor);
}
