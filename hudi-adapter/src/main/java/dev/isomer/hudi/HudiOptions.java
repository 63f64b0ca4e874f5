package dev.isomer.hudi;

import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionScope;
import dev.isomer.spi.option.OptionType;
import java.util.List;

/** The options of Hudi tables. */
public final class HudiOptions {
  /** The query types of a merge-on-read table. */
  public enum View {
    SNAPSHOT,
    READ_OPTIMIZED
  }

  public static final OptionKey<View> VIEW =
      OptionKey.ofTable(
              "hudi-view",
              OptionType.ofEnum(List.of(View.values())),
              "What to read of a merge-on-read source.")
          .withDefault(View.SNAPSHOT);

  public static final OptionKey<String> MERGE_RULES =
      OptionKey.ofTable(
          "hudi-merge-rules",
          OptionType.ofEnum(List.of("0.x", "1.x")),
          "The Hudi release whose rules merge the logs of a version 6 source.");

  public static final OptionKey<Boolean> META_FIELDS =
      OptionKey.ofFlag(
          "hudi-meta-fields", OptionScope.TABLE, "Keep a Hudi source's _hoodie_* columns.");

  public static final OptionKey<Boolean> ADAPT_COLUMNS =
      OptionKey.ofFlag(
          "hudi-adapt-columns",
          OptionScope.TABLE,
          "In a Hudi target, respell names and list the entries of maps that Hudi cannot declare.");

  public static final OptionKey<Boolean> COLOCATED =
      OptionKey.ofFlag(
              "hudi-in-place",
              OptionScope.TABLE,
              "Put a new Hudi target in the source's directory, where TRUNCATE deletes the source.")
          .withoutStorage();

  /** Each value may list several columns, separated by commas. */
  public static final OptionKey<List<String>> INDEX_COLUMNS =
      OptionKey.ofTable(
          "hudi-index-columns",
          OptionType.ofList(OptionType.ofString("COLUMN,...")),
          "The columns of a Hudi target's column-statistics index, by which readers skip files.");

  static final List<OptionKey<?>> KEYS =
      List.of(VIEW, MERGE_RULES, META_FIELDS, ADAPT_COLUMNS, COLOCATED, INDEX_COLUMNS);

  private HudiOptions() {}
}
