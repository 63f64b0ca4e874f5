package dev.isomer.sync;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.model.Location;
import dev.isomer.model.MissingFileException;
import dev.isomer.model.Split;
import dev.isomer.model.commit.SourceCommit;
import dev.isomer.model.file.ColumnStats;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import dev.isomer.spi.format.SharedFile;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.format.WritePlan;
import dev.isomer.spi.format.WritePlanRequest;
import dev.isomer.table.FileInspector.InspectedFile;
import dev.isomer.table.FileJoin;
import dev.isomer.table.FileSignature;
import dev.isomer.table.FileSignatureSet;
import dev.isomer.table.ReadCompatibilityChecker;
import dev.isomer.table.ReaderSet;
import dev.isomer.table.ReaderState;
import dev.isomer.table.SyncState;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Derives the reader state of a target that was written before reader profiles existed, from the
 * footers of its files. The result is cached, since an idle sync cannot store it in the target.
 */
final class LegacyTargetAuditor {
  /**
   * The result of an audit.
   *
   * @param rewriteReason present if the target has entries that its readers need rewritten
   */
  record Audit(ReaderState state, Optional<String> rewriteReason) {}

  private final SyncRequest request;
  private final TableTarget target;
  private final ReaderSet readers;
  private final Set<String> fileFeatures = new TreeSet<>();
  private final Set<String> currentFeatures = new TreeSet<>();
  private final Set<String> rewriteReasons = new TreeSet<>();

  LegacyTargetAuditor(SyncRequest request, TableTarget target, ReaderSet readers) {
    this.request = request;
    this.target = target;
    this.readers = readers;
  }

  Audit checkTarget(SyncState syncState, MetadataCache cache) {
    Location cacheKey =
        target.getLocation().resolve("reader-audit-" + readers.getSupportedEncodings());
    String[] lines =
        cache.getOrComputeText(cacheKey, syncState.encode(), this::scanTarget).split("\n", 3);
    return new Audit(
        new ReaderState(
            ReaderSet.DEFAULT,
            ReaderState.NOT_BLOCKED,
            ReaderState.parseNames(lines[0]),
            ReaderState.parseNames(lines[1])),
        Optional.of(lines[2]).filter(reason -> !reason.isEmpty()));
  }

  /** Returns three lines: the file features, the current features and the reasons for a rewrite. */
  private String scanTarget() {
    if (!request.options().dryRun()) {
      target.recoverCommit();
    }
    try (TableSource published = target.openPublishedSnapshot();
        SourceCommit snapshot = published.readSnapshot(published.loadLatestPosition());
        CommitBatch batch = new CommitBatch(request, true);
        TargetTransaction transaction = target.beginTransaction()) {
      batch.addCommit(snapshot, true);
      InspectedCommit commit = batch.getCommits().get(0);
      WritePlan plan =
          transaction.planWrite(
              new WritePlanRequest(
                  commit.definition(),
                  FileSignatureSet.getParquetSchemas(commit.signatures().stream()),
                  List.of(),
                  false,
                  false));
      plan.getTableFeatures().forEach(feature -> currentFeatures.add(feature.getName()));
      ReadCompatibilityChecker checker =
          new ReadCompatibilityChecker(
              commit.definition(), commit.definition(), readers.getSupportedEncodings());
      for (FileSignature signature : commit.signatures()) {
        checker.findIncompatibility(signature).ifPresent(rewriteReasons::add);
        checker.findEncodings(signature).forEach(encoding -> currentFeatures.add(encoding.name()));
      }
      Split.drain(
          commit.changes(),
          change -> checkFile(((InspectedChange.Added) change).inspectedFile(), plan));
      target.findOutdatedEntries().ifPresent(rewriteReasons::add);
      checkDecimalBounds(snapshot);
    } catch (MissingFileException e) {
      rewriteReasons.add("its entries cannot be checked without " + e.getFile());
    }
    return String.join(
        "\n",
        String.join(",", fileFeatures),
        String.join(",", currentFeatures),
        String.join("; ", rewriteReasons));
  }

  private void checkDecimalBounds(SourceCommit snapshot) {
    Map<Integer, Field> decimalsById = new HashMap<>();
    collectDecimalFields(snapshot.definition().schema(), decimalsById);
    if (decimalsById.isEmpty()) {
      return;
    }
    Split.drain(
        FileJoin.getFiles(snapshot),
        file -> {
          for (ColumnStats.Reader stats = file.stats().get().newReader(); stats.next(); ) {
            Field field = decimalsById.get(stats.getFieldId());
            ByteBuffer lower = stats.getLowerBound();
            ByteBuffer upper = stats.getUpperBound();
            if (field != null
                && lower != null
                && upper != null
                && target.isMisreadDecimalRange((Type.Decimal) field.type(), lower, upper)) {
              rewriteReasons.add(
                  "some engines lose rows with the bounds of column " + field.name());
            }
          }
        });
  }

  private static void collectDecimalFields(Type parent, Map<Integer, Field> decimalsById) {
    for (Field field : parent.children()) {
      if (field.type() instanceof Type.Decimal) {
        decimalsById.put(field.id(), field);
      }
      collectDecimalFields(field.type(), decimalsById);
    }
  }

  private void checkFile(InspectedFile inspectedFile, WritePlan plan) {
    SharedFile file =
        FilePlanner.describeFile(
            inspectedFile,
            inspectedFile.file().partition(),
            inspectedFile.signature().fileSchema().hasIds());
    boolean isReplacement = ReplacementFileName.parse(file.location()).isPresent();
    for (TableFeature feature :
        isReplacement ? plan.getReplacementFeatures() : plan.findFileFeatures(file)) {
      fileFeatures.add(feature.getName());
      if (readers.requiresCopy(feature)
          || (readers.getRequirements().shouldAvoid(feature)
              && file.metadataOnlyValues().isEmpty())) {
        rewriteReasons.add(feature.getDescription());
      }
    }
  }
}
