package dev.isomer.spi.format;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.option.OptionValues;

/** A format plugin together with the context in which it opens tables. */
public record BoundFormat(FormatPlugin plugin, PluginContext context) {
  public boolean detectTable(Location table) {
    return detectTable(TableLocator.of(table));
  }

  public boolean detectTable(TableLocator table) {
    return plugin.detectTable(table, context);
  }

  public boolean detectNamedTable(TableLocator table) {
    return plugin.detectNamedTable(table, context);
  }

  public TableSource openSource(Location table, OptionValues options) {
    return openSource(TableLocator.of(table), options);
  }

  public TableSource openSource(TableLocator table, OptionValues options) {
    return plugin.openSource(table, options, context);
  }

  /** Throws {@link RefusedException} for a source-only format. */
  public TableTarget openTarget(Location table, OptionValues options) {
    return plugin
        .getTargetFactory()
        .orElseThrow(
            () ->
                new RefusedException(
                    "The format "
                        + plugin.getName()
                        + " can only be a source."
                        + plugin.getSourceOnlyReason().map(reason -> " " + reason).orElse(""),
                    "Leave " + plugin.getName() + " out of --to."))
        .openTarget(table, options, context);
  }
}
