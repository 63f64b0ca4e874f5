package dev.isomer.plugin;

import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionScope;
import dev.isomer.spi.option.OptionType;
import java.util.List;

/** The options that exist whichever plugins are installed. */
public final class EngineOptions {
  public static final OptionKey<Long> COPY_LIMIT =
      OptionKey.ofTable(
              "copy-limit",
              OptionType.ofSize(),
              "The most that corrected copies may take per target.")
          .withDefault(10L << 30);

  /** Each value may list several engines, separated by commas. */
  public static final OptionKey<List<String>> READERS =
      OptionKey.ofTable(
          "readers",
          OptionType.ofList(OptionType.ofString("ENGINE,...")),
          "The engines that must read the right rows, or 'default'. inspect lists them.");

  public static final OptionKey<Boolean> TRUST_METADATA =
      OptionKey.ofFlag(
              "trust-metadata",
              OptionScope.TABLE,
              "Read no footers: every file holds just what the current schema declares.")
          .withoutStorage();

  public static final OptionKey<String> CATALOG_NAME =
      OptionKey.ofTable(
              "catalog-name", OptionType.ofString("TEMPLATE"), "A registered target's name.")
          .withDefault("{table}_{format}");

  public static final OptionKey<Boolean> REBUILD =
      OptionKey.ofFlag(
          "rebuild",
          OptionScope.OPERATION,
          "Repair targets: rewrite every entry and copy from the source's files.");

  public static final OptionKey<Boolean> ALL_VERSIONS =
      OptionKey.ofFlag(
          "all-versions",
          OptionScope.OPERATION,
          "Also compare the older versions that a target retains, if its format can read them.");

  public static final OptionKey<Boolean> ALLOW_ROLLBACK =
      OptionKey.ofFlag(
          "allow-rollback",
          OptionScope.OPERATION,
          "Let an older metadata file move targets backwards.");

  public static final OptionKey<List<String>> RESET =
      OptionKey.ofOperation(
          "reset",
          OptionType.ofList(OptionType.ofString("OPTION")),
          "Replace the stored value of this option with its default.");

  public static final OptionKey<Boolean> SKIP_OWN_FORMAT =
      OptionKey.ofFlag(
          "skip-own-format",
          OptionScope.OPERATION,
          "Skip a table whose own format is the only target format, instead of refusing it.");

  public static final OptionKey<Boolean> ALL_FORMATS =
      OptionKey.ofFlag(
          "all-formats",
          OptionScope.OPERATION,
          "Without target formats, take every format and not only those of existing targets.");

  static final List<OptionKey<?>> KEYS =
      List.of(
          CommonOptions.OUTPUT,
          COPY_LIMIT,
          READERS,
          CommonOptions.ALLOW_COPY_FROM,
          CommonOptions.ALLOW_WRITE_TO,
          TRUST_METADATA,
          CommonOptions.TIMESTAMP_ZONE,
          CATALOG_NAME,
          REBUILD,
          ALLOW_ROLLBACK,
          RESET,
          SKIP_OWN_FORMAT,
          ALL_VERSIONS);

  private EngineOptions() {}
}
