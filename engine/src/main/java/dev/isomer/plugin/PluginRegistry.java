package dev.isomer.plugin;

import dev.isomer.model.Location;
import dev.isomer.spi.Plugin;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.storage.StoragePlugin;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The plugins of each kind, sorted by name, and their options. */
public final class PluginRegistry {
  /** Set by the launcher to the directory of the product's jars. */
  private static final String DIRECTORY_PROPERTY = "isomer.plugin.directory";

  private static @Nullable PluginRegistry installed;

  private final List<FormatPlugin> formats;
  private final List<CatalogPlugin> catalogs;
  private final List<StoragePlugin> storages;
  private final OptionRegistry options;

  PluginRegistry(List<Plugin> plugins) {
    formats = selectPlugins(plugins, FormatPlugin.class);
    catalogs = selectPlugins(plugins, CatalogPlugin.class);
    storages = selectPlugins(plugins, StoragePlugin.class);
    List<Plugin> sortedPlugins = new ArrayList<>(formats);
    sortedPlugins.addAll(catalogs);
    sortedPlugins.addAll(storages);
    options = new OptionRegistry(sortedPlugins);
  }

  /**
   * Returns the plugins of the class loader that loaded the engine. They are static because options
   * and table references are parsed before an {@code Isomer} exists.
   */
  public static synchronized PluginRegistry getInstalled() {
    if (installed == null) {
      installed = loadPlugins();
    }
    return installed;
  }

  private static PluginRegistry loadPlugins() {
    ClassLoader loader = PluginRegistry.class.getClassLoader();
    String directory = System.getProperty(DIRECTORY_PROPERTY);
    List<Plugin> plugins = new ArrayList<>();
    for (Plugin plugin :
        ServiceLoader.load(
            Plugin.class,
            directory == null ? loader : new PluginClassLoader(new File(directory), loader))) {
      plugins.add(plugin);
    }
    PluginRegistry registry = new PluginRegistry(plugins);
    for (StoragePlugin storage : registry.storages) {
      for (String alias : storage.getSchemeAliases()) {
        Location.registerSchemeAlias(alias, storage.getName());
      }
      for (String scheme : storage.getPreservedSchemes()) {
        Location.registerPreservedScheme(scheme, new CanonicalRootResolver(storage));
      }
    }
    return registry;
  }

  private record CanonicalRootResolver(StoragePlugin storage) implements UnaryOperator<String> {
    @Override
    public String apply(String authority) {
      return storage.getName() + "://" + storage.getCanonicalAuthority(authority);
    }
  }

  private static <T extends Plugin> List<T> selectPlugins(List<Plugin> plugins, Class<T> kind) {
    Map<String, T> pluginsByName = new TreeMap<>();
    for (Plugin plugin : plugins) {
      T previous =
          kind.isInstance(plugin) ? pluginsByName.put(plugin.getName(), kind.cast(plugin)) : null;
      if (previous != null) {
        throw new IllegalStateException(
            "The plugins %s and %s have the same name '%s'"
                .formatted(
                    previous.getClass().getName(), plugin.getClass().getName(), plugin.getName()));
      }
    }
    return List.copyOf(pluginsByName.values());
  }

  public List<FormatPlugin> getFormats() {
    return formats;
  }

  public List<String> getFormatNames() {
    return formats.stream().map(Plugin::getName).toList();
  }

  /** Returns the names of the formats that are not source-only. */
  public List<String> getTargetFormatNames() {
    return formats.stream()
        .filter(format -> format.getTargetFactory().isPresent())
        .map(Plugin::getName)
        .toList();
  }

  public List<CatalogPlugin> getCatalogs() {
    return catalogs;
  }

  public List<StoragePlugin> getStorages() {
    return storages;
  }

  public OptionRegistry getOptions() {
    return options;
  }
}
