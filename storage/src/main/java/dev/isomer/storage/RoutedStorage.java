package dev.isomer.storage;

import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.spi.storage.CredentialsAwareStorage;
import dev.isomer.spi.storage.CredentialsVendor;
import dev.isomer.spi.storage.ForwardingStorage;
import dev.isomer.spi.storage.StoragePlugin;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Routes each request by its location's scheme, to the local disk or to a plugin's storage, which
 * is created on first use. Within a scheme, the innermost directory with vended credentials has
 * precedence.
 */
public final class RoutedStorage extends ForwardingStorage {
  private final Storage localStorage = new LocalStorage();
  private final Map<String, Storage> storagesByScheme = new ConcurrentHashMap<>();
  private final Map<Location, Storage> storagesByDirectory = new ConcurrentHashMap<>();
  private final List<StoragePlugin> plugins;
  private final OptionValues options;

  public RoutedStorage(List<StoragePlugin> plugins, OptionValues options) {
    this.plugins = List.copyOf(plugins);
    this.options = options;
  }

  @Override
  protected Storage getDelegate(Location location) {
    if (location.isLocal() || storagesByDirectory.isEmpty()) {
      return getSchemeStorage(location);
    }
    for (Location directory = location; ; directory = directory.getParent()) {
      Storage vended = storagesByDirectory.get(directory);
      if (vended != null) {
        return vended;
      } else if (directory.getKey().isEmpty()) {
        return getSchemeStorage(location);
      }
    }
  }

  @Override
  public void setCredentialsVendor(Location directory, Optional<CredentialsVendor> vendor) {
    if (vendor.isPresent() && getSchemeStorage(directory) instanceof CredentialsAwareStorage own) {
      storagesByDirectory.put(
          directory, new VendedStorage(own, directory, vendor.get(), InstantSource.system()));
    } else {
      storagesByDirectory.remove(directory);
    }
  }

  private Storage getSchemeStorage(Location location) {
    return location.isLocal()
        ? localStorage
        : storagesByScheme.computeIfAbsent(
            location.toCanonical().getScheme(), scheme -> createStorage(scheme, location));
  }

  private Storage createStorage(String scheme, Location location) {
    for (StoragePlugin plugin : plugins) {
      if (plugin.getName().equals(scheme)) {
        return plugin.createStorage(options);
      }
    }
    throw new IsomerException(
        "Isomer has no support for %s: addresses, and so cannot reach %s."
            .formatted(location.getScheme(), location),
        plugins.stream()
            .map(plugin -> ", " + plugin.getName() + ":")
            .collect(
                Collectors.joining(
                    "", "Give a local path, or an address with one of these schemes: file:", "")));
  }

  @Override
  public void close() {
    storagesByScheme.values().forEach(Storage::close);
  }
}
