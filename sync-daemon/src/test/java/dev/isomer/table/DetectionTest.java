package dev.isomer.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.FormatCapabilities;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.MigrationSource;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TargetFactory;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.LocalStorage;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DetectionTest {
  @TempDir Path directory;
  private final List<String> closedFormats = new ArrayList<>();

  /** A format whose source records its closing; that of the format "corrupt" cannot be read. */
  private record FakeFormat(
      String name, boolean hasMetadata, boolean present, List<String> closedFormats)
      implements FormatPlugin {
    @Override
    public FormatCapabilities getCapabilities() {
      return new FormatCapabilities(hasMetadata, Optional.empty());
    }

    @Override
    public boolean detectTable(TableLocator table, PluginContext context) {
      return present;
    }

    @Override
    public TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
      return (TableSource)
          Proxy.newProxyInstance(
              TableSource.class.getClassLoader(),
              new Class<?>[] {TableSource.class},
              (proxy, method, arguments) ->
                  switch (method.getName()) {
                    case "close" -> closedFormats.add(name);
                    case "getLocation", "getDataLocation" -> table.location();
                    case "getMigrationSource" -> MigrationSource.PLAIN;
                    case "equals" -> proxy == arguments[0];
                    case "isTarget" -> {
                      if (name.equals("corrupt")) {
                        throw new IsomerException("The metadata is corrupt.", "Restore it.");
                      }
                      yield false;
                    }
                    default -> throw new UnsupportedOperationException(method.getName());
                  });
    }

    @Override
    public Optional<TargetFactory> getTargetFactory() {
      return Optional.of(
          (table, options, context) -> {
            throw new RefusedException("The target is refused.", "Delete it.");
          });
    }

    @Override
    public String getName() {
      return name;
    }
  }

  private DetectedSource detectSource(FormatPlugin... plugins) {
    LocalStorage storage = new LocalStorage();
    FormatRegistry formats =
        new FormatRegistry(
            List.of(plugins),
            new PluginContext(
                storage, new ParallelExecutor(), new MetadataCache(directory), Clock.systemUTC()),
            null,
            null);
    return new FormatDetector(
            formats, storage, TableLocator.of(Location.of(directory)), Options.defaults())
        .detectSource();
  }

  @Test
  void closesEverySourceWhenLaterFormatFails() {
    assertThatThrownBy(
            () ->
                detectSource(
                    new FakeFormat("a", true, true, closedFormats),
                    new FakeFormat("corrupt", true, true, closedFormats)))
        .hasMessageContaining("corrupt");
    assertThat(closedFormats).containsExactly("a", "corrupt");
  }

  @Test
  void closesPlainDirectorySourceWhenValidationRefusesIt() {
    assertThatThrownBy(
            () ->
                detectSource(
                    new FakeFormat("a", true, false, closedFormats),
                    new FakeFormat("plain", false, true, closedFormats)))
        .isInstanceOf(RefusedException.class);
    assertThat(closedFormats).containsExactly("plain");
  }

  @Test
  void leavesDetectedSourceOpen() {
    assertThat(detectSource(new FakeFormat("a", true, true, closedFormats)).format())
        .isEqualTo("a");
    assertThat(closedFormats).isEmpty();
  }
}
