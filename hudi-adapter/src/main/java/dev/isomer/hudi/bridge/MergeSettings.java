package dev.isomer.hudi.bridge;

import dev.isomer.hudi.table.LegacyMergeMode;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * How the logs of one file slice are read and merged.
 *
 * @param legacyMergeMode empty if the rules of Hudi 1.x apply
 * @param deferredRecords empty if the merge needs every field of a record
 * @param progress receives the size in bytes of each data block, once it is read
 */
public record MergeSettings(
    Optional<LegacyMergeMode> legacyMergeMode,
    Optional<DeferredLogRecords> deferredRecords,
    LongConsumer progress) {}
