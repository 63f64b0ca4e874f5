package dev.isomer.paimon;

import dev.isomer.spi.PluginContext;
import dev.isomer.spi.format.FormatCapabilities;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.format.TableLocator;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import java.util.List;

/** Apache Paimon, supported only as a source. */
public final class PaimonFormat implements FormatPlugin {
  static final OptionKey<String> BRANCH =
      OptionKey.ofTable(
          "paimon-branch",
          OptionType.ofString("NAME"),
          "Follow this branch of a Paimon table, in place of main.");
  static final OptionKey<String> TAG =
      OptionKey.ofTable(
          "paimon-tag",
          OptionType.ofString("NAME"),
          "Follow this tag of a Paimon table, in place of the latest snapshot.");

  @Override
  public String getName() {
    return "paimon";
  }

  @Override
  public List<OptionKey<?>> getOptions() {
    return List.of(BRANCH, TAG);
  }

  @Override
  public FormatCapabilities getCapabilities() {
    return FormatCapabilities.ofMetadataDirectory("snapshot");
  }

  @Override
  public List<String> getCommitDirectories() {
    return List.of("snapshot", "schema");
  }

  @Override
  public boolean isDetectedLast() {
    return true;
  }

  @Override
  public boolean detectTable(TableLocator table, PluginContext context) {
    return context.storage().stat(table.location().resolve("schema/schema-0")).isPresent();
  }

  @Override
  public TableSource openSource(TableLocator table, OptionValues options, PluginContext context) {
    return PaimonSource.open(table.location(), options, context);
  }
}
