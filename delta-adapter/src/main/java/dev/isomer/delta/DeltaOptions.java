package dev.isomer.delta;

import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionScope;
import dev.isomer.spi.option.OptionType;
import java.util.List;

/** The options of Delta tables. */
public final class DeltaOptions {
  public static final OptionKey<Boolean> SYMLINK_MANIFEST =
      OptionKey.ofTable(
          "symlink-manifest",
          OptionType.BOOLEAN,
          "Start or stop keeping manifests for Redshift Spectrum beside a Delta target.");

  public static final OptionKey<Boolean> VISIBLE_VECTORS =
      OptionKey.ofTable(
          "visible-vectors",
          OptionType.BOOLEAN,
          "Put a Delta target's deletion vectors where Trino and Athena accept them (the default), or hide them from other formats' cleaners.");

  public static final OptionKey<Boolean> SHARE_LEGACY_LISTS =
      OptionKey.ofFlag(
          "share-legacy-lists",
          OptionScope.TABLE,
          "Do not copy two-level lists for a Delta target; Spark reads them, Kernel not.");

  public static final OptionKey<Boolean> IN_OUTPUT =
      OptionKey.ofFlag(
          "delta-in-output",
          OptionScope.TABLE,
          "Put the Delta target in --output. It then has absolute paths, which fewer engines read.");

  static final List<OptionKey<?>> KEYS =
      List.of(SYMLINK_MANIFEST, VISIBLE_VECTORS, SHARE_LEGACY_LISTS, IN_OUTPUT);

  private DeltaOptions() {}
}
