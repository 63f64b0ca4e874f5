package dev.isomer.spi.option;

import dev.isomer.model.Location;
import java.time.ZoneId;
import java.util.List;

/** The options that both the engine and plugins read, or that several plugins share. */
public final class CommonOptions {

  public static final OptionKey<Location> OUTPUT =
      OptionKey.ofTable(
          "output",
          OptionType.ofLocation("DIR"),
          "Put targets here, where their format allows it; {table} stands for the table's directory name.");

  public static final OptionKey<List<Location>> ALLOW_COPY_FROM =
      OptionKey.ofTable(
              "allow-copy-from",
              OptionType.ofList(OptionType.ofLocation("DIR")),
              "Files outside the table's directory may be copied from here.")
          .withoutStorage();

  public static final OptionKey<List<Location>> ALLOW_WRITE_TO =
      OptionKey.ofTable(
              "allow-write-to",
              OptionType.ofList(OptionType.ofLocation("DIR")),
              "A symbolic link or the source's metadata may send targets here.")
          .withoutStorage();

  public static final OptionKey<ZoneId> TIMESTAMP_ZONE =
      OptionKey.ofTable(
          "timestamp-zone",
          OptionType.ofZone(),
          "The zone of timestamp partition values, and of commit times, that name none.");

  /** Set by the engine, never by a user. */
  public static final OptionKey<Location> REMOVED_TARGET =
      OptionKey.ofOperation(
          "removed-target",
          OptionType.ofLocation("DIR"),
          "The location of a target whose removal was interrupted, and whose metadata may be gone.");

  /** Set by the engine, never by a user; see {@code FormatPlugin.storesNanoseconds}. */
  public static final OptionKey<Boolean> KEEP_NANOSECONDS =
      OptionKey.ofOperation(
          "keep-nanoseconds",
          OptionType.BOOLEAN,
          "A source that infers its schema keeps the unit of nanosecond timestamps.");

  /** Set by the engine, never by a user. */
  public static final OptionKey<Location> DATA_DIRECTORY =
      OptionKey.ofOperation(
          "data-directory",
          OptionType.ofLocation("DIR"),
          "The directory of the source's data files, if it is not the table's root directory.");

  private CommonOptions() {}
}
