package dev.isomer.paimon;

import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The options of a table that determine which rows a batch query returns. */
record TableOptions(Map<String, String> values, boolean hasPrimaryKey) {
  /** Options that are supported only with these values. */
  private static final Map<String, List<String>> SUPPORTED_VALUES =
      Map.of(
          "type", List.of("table", "materialized-table"),
          "merge-engine", List.of("deduplicate", "first-row", "partial-update", "aggregation"),
          "branch", List.of("main"),
          "batch-scan-mode", List.of("none"),
          "data-evolution.enabled", List.of("false"),
          "chain-table.enabled", List.of("false"),
          "query-auth.enabled", List.of("false"),
          "postpone.merge-on-read", List.of("false"),
          "sequence.snapshot-ordering", List.of("false"));

  /** Options with which queries read other rows than those of the latest snapshot. */
  private static final List<String> SCAN_OPTIONS =
      List.of(
          "scan.fallback-branch",
          "scan.primary-branch",
          "scan.bucket",
          "scan.snapshot-id",
          "scan.tag-name",
          "scan.version",
          "scan.watermark",
          "scan.timestamp",
          "scan.timestamp-millis",
          "scan.creation-time-millis",
          "scan.file-creation-time-millis",
          "incremental-between",
          "incremental-between-timestamp");

  void requireSupported(Location table) {
    values.forEach(
        (key, value) -> {
          List<String> supportedValues = SUPPORTED_VALUES.get(key);
          if ((supportedValues != null && !supportedValues.contains(getKeyword(key, "")))
              || (SCAN_OPTIONS.contains(key) && !value.isBlank())) {
            throw new RefusedException(
                "The Paimon table %s sets %s=%s, which is not supported."
                    .formatted(table, key, value),
                "Reset that option, or copy the rows to a table without it.");
          }
        });
  }

  boolean isEnabled(String key) {
    return getKeyword(key, "false").equals("true");
  }

  String getKeyword(String key, String defaultValue) {
    return values.getOrDefault(key, defaultValue).trim().toLowerCase(Locale.ROOT);
  }

  boolean hasDeletionVectors() {
    return isEnabled("deletion-vectors.enabled");
  }

  boolean isFirstRowEngine() {
    return getMergeEngine().equals("first-row");
  }

  /** Returns whether merging builds rows that no file contains. */
  boolean hasCombiningEngine() {
    return hasPrimaryKey && !isFirstRowEngine() && !getMergeEngine().equals("deduplicate");
  }

  /** Returns whether rows become visible only after compaction, which leaves one for each key. */
  boolean shouldSkipLevelZero() {
    return hasPrimaryKey
        && (hasDeletionVectors()
            ? !isEnabled("deletion-vectors.merge-on-read")
            : isFirstRowEngine());
  }

  /** Returns whether compaction looks up a key's previous record and merges it into the new one. */
  boolean isLookupEnabled() {
    return !isFirstRowEngine()
        && (hasDeletionVectors()
            || isEnabled("force-lookup")
            || getKeyword("changelog-producer", "none").equals("lookup"));
  }

  boolean isMergeOnRead() {
    return hasPrimaryKey && !shouldSkipLevelZero();
  }

  boolean shouldIgnoreDeletes() {
    return Stream.of("", "first-row.", "deduplicate.", "partial-update.")
        .map(prefix -> prefix + "ignore-delete")
        .filter(values::containsKey)
        .findFirst()
        .filter(this::isEnabled)
        .isPresent();
  }

  List<String> getSequenceFields() {
    return Stream.of(values.getOrDefault("sequence.field", "").split(",", -1))
        .map(String::trim)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  boolean isSequenceDescending() {
    return getKeyword("sequence.field.sort-order", "ascending").equals("descending");
  }

  /** Returns the settings that select the live rows of a set of files, for comparison. */
  List<Object> getRowSelection() {
    return List.of(
        getMergeEngine(),
        hasDeletionVectors(),
        shouldSkipLevelZero(),
        isLookupEnabled(),
        shouldIgnoreDeletes(),
        getSequenceFields(),
        isSequenceDescending());
  }

  private String getMergeEngine() {
    return getKeyword("merge-engine", "deduplicate");
  }
}
