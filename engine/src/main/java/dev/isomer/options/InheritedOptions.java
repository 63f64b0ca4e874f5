package dev.isomer.options;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.io.Storage;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionScope;
import dev.isomer.spi.option.OptionType;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.PathAllowlist;
import dev.isomer.table.Options;
import dev.isomer.table.SyncState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Completes the caller's options with stored ones. An inherited value grants nothing: permissions
 * and connection settings are never stored, and an inherited {@code --output} or catalog namespace
 * only locates a target or an entry that already belongs to the table.
 */
public final class InheritedOptions {
  private static final OptionKey<List<String>> INHERITED_NAMES =
      OptionKey.ofOperation(
          "inherited-names",
          OptionType.ofList(OptionType.ofString("OPTION")),
          "The options whose values were stored, not given.");

  private InheritedOptions() {}

  /**
   * Returns {@code requested} with the stored value of each option that it neither sets nor resets.
   */
  public static Options resolveOptions(
      Storage storage, StoredOptions stored, String format, Options requested) {
    Optional<StoredTarget> target = stored.findTarget(format);
    if (target.isEmpty() || target.get().values().isEmpty()) {
      return requested;
    }
    OptionValues values = requested.formatOptions();
    Set<String> overriddenNames = new HashSet<>(values.formatValues(OptionScope.TABLE).keySet());
    overriddenNames.addAll(values.get(EngineOptions.RESET).orElse(List.of()));
    List<String> inheritedNames = new ArrayList<>();
    try {
      for (Map.Entry<String, List<String>> entry : target.get().values().entrySet()) {
        OptionKey<?> key = PluginRegistry.getInstalled().getOptions().getKey(entry.getKey());
        if (key.isStored() && !overriddenNames.contains(key.name())) {
          values = values.withText(key, entry.getValue());
          inheritedNames.add(key.name());
        }
      }
    } catch (IllegalArgumentException e) {
      throw StoredOptions.createInvalidFileException(stored.root(), e);
    }
    if (inheritedNames.isEmpty()) {
      return requested;
    }
    Options resolved =
        new Options(
            requested.to(),
            requested.from(),
            requested.dryRun(),
            values.with(INHERITED_NAMES, inheritedNames));
    requireOutputInSameStore(storage, stored.root(), resolved);
    return resolved;
  }

  static boolean isInherited(Options options, OptionKey<?> key) {
    return options.formatOptions().get(INHERITED_NAMES).orElse(List.of()).contains(key.name());
  }

  /** Returns the inherited {@code --output}, unless {@code --allow-write-to} covers it. */
  private static Optional<Location> findUnconfirmedOutput(Storage storage, Options options) {
    if (!isInherited(options, CommonOptions.OUTPUT)) {
      return Optional.empty();
    }
    PathAllowlist allowlist =
        new PathAllowlist(storage, options.formatOptions(), CommonOptions.ALLOW_WRITE_TO);
    return options
        .formatOptions()
        .get(CommonOptions.OUTPUT)
        .filter(output -> !allowlist.isAllowed(storage.resolveSymlinks(output)));
  }

  /** Anyone can create a bucket with a target in it, so a target there proves nothing. */
  private static void requireOutputInSameStore(Storage storage, Location root, Options options) {
    Optional<Location> output = findUnconfirmedOutput(storage, options);
    if (output.isPresent() && !output.get().getRoot().equals(root.getRoot())) {
      throw new RefusedException(
          "The stored --output %s is in another bucket or file system than the table %s."
              .formatted(output.get(), root),
          "Confirm it with --output %s, or name a directory above it with --allow-write-to."
              .formatted(output.get()));
    }
  }

  /**
   * Returns whether only the options file, and not the caller, names the directory {@code target}.
   */
  public static boolean isUnconfirmedLocation(
      Storage storage, Options options, Location root, Location target) {
    return !target.equals(root)
        && findUnconfirmedOutput(storage, options)
            .filter(output -> target.equals(output) || target.getRelativePath(output).isPresent())
            .isPresent();
  }

  /**
   * Checks that the caller may write to or delete the target of the table at {@code root}.
   *
   * @param state empty if {@code target} is missing or unreadable
   * @throws RefusedException if the target belongs to another table that still exists, or would be
   *     created in a directory that the caller did not name
   */
  public static void requireOwnTarget(
      Storage storage, Options options, Location root, Location target, Optional<SyncState> state) {
    if (state.isEmpty()) {
      if (isUnconfirmedLocation(storage, options, root, target)) {
        throw new RefusedException(
            ErrorCode.TARGET_NOT_FOUND,
            "The target at "
                + target
                + " is missing or unreadable, and a stored --output never creates one.",
            "Confirm the directory with --output "
                + options.formatOptions().get(CommonOptions.OUTPUT).orElseThrow()
                + ".");
      }
      return;
    }
    Location source = state.get().sourceLocation();
    if (source.equals(root) || target.equals(root)) {
      return;
    }
    boolean isInTable =
        target.getRelativePath(root).isPresent()
            && !isUnconfirmedLocation(storage, options, root, target);
    if (!isInTable
        && storage.hasEntries(source)
        && !storage.resolveSymlinks(source).equals(storage.resolveSymlinks(root))) {
      throw new RefusedException(
          "The target at " + target + " follows another table, " + source + ".",
          "Give each table its own --output directory.");
    }
  }
}
