package dev.isomer.sync;

import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.Split;
import dev.isomer.model.layout.FileSchema;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.spi.format.TableFeature;
import dev.isomer.spi.format.TargetTransaction;
import dev.isomer.spi.format.WritePlan;
import dev.isomer.spi.format.WritePlanRequest;
import dev.isomer.table.FileSignature;
import dev.isomer.table.FileSignatureSet;
import dev.isomer.table.ReaderSet;
import dev.isomer.table.RequiredColumns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A commit evaluated for one target, before anything is written.
 *
 * @param signatures the target's file signatures after the commit
 */
record PlannedCommit(
    InspectedCommit commit,
    FilePlanner filePlanner,
    ChangeCounter changeCounter,
    FileSignatureSet signatures) {

  /**
   * Plans commits in order. Stops before a commit that invalidates the target's existing entries,
   * since it requires a full commit.
   *
   * @param originalBuffer holds {@link ChangeCounter#getOriginals} until the caller closes it
   */
  static List<PlannedCommit> planCommits(
      List<InspectedCommit> commits,
      FileSignatureSet initialSignatures,
      TargetTransaction transaction,
      ReaderSet readers,
      SpilledChanges originalBuffer,
      ParallelExecutor executor) {
    List<PlannedCommit> planned = new ArrayList<>();
    FileSignatureSet signatures = initialSignatures;
    FilePlanner filePlanner = null;
    Set<FileSchema> fileSchemas = Set.of();
    RequiredColumns requiredColumns = new RequiredColumns();
    for (InspectedCommit commit : commits) {
      signatures = commit.full() ? FileSignatureSet.EMPTY : signatures;
      Set<FileSignature> kinds = new LinkedHashSet<>(signatures.getUsages().keySet());
      kinds.addAll(commit.signatures());
      Set<FileSchema> liveSchemas = FileSignatureSet.getParquetSchemas(kinds.stream());
      fileSchemas = liveSchemas.equals(fileSchemas) ? fileSchemas : liveSchemas;
      TableDefinition definition = requiredColumns.relaxUnproven(commit.definition(), kinds);
      WritePlan writePlan =
          transaction.planWrite(createPlanRequest(commit, definition, fileSchemas, readers));
      filePlanner = new FilePlanner(commit.definition(), writePlan, readers, filePlanner);
      if (!commit.full()
          && (writePlan.requiresFullCommit() || filePlanner.isInvalidated(signatures))) {
        break;
      }
      ChangeCounter changeCounter =
          ChangeCounter.countChanges(commit, filePlanner, originalBuffer, executor);
      signatures = signatures.withUsages(changeCounter.getUsages());
      PlannedCommit plannedCommit =
          new PlannedCommit(commit, filePlanner, changeCounter, signatures);
      readers.requireServed(writePlan.getTableFeatures());
      readers.requireServed(plannedCommit.getFileFeatures());
      planned.add(plannedCommit);
    }
    return planned;
  }

  /** Returns the table features that the added files give the target. */
  Set<TableFeature> getFileFeatures() {
    Set<TableFeature> features = new HashSet<>(filePlanner.getSharedFileFeatures());
    if (changeCounter.getReplacementCount() > 0) {
      features.addAll(filePlanner.getWritePlan().getReplacementFeatures());
    }
    return features;
  }

  private static WritePlanRequest createPlanRequest(
      InspectedCommit commit,
      TableDefinition definition,
      Set<FileSchema> fileSchemas,
      ReaderSet readers) {
    List<Split<WritePlanRequest.AddedFile>> addedFiles =
        Split.map(
            commit.changes(),
            change ->
                change instanceof InspectedChange.Added added
                    ? new WritePlanRequest.AddedFile(added.location(), added.getFile().partition())
                    : null);
    return new WritePlanRequest(
        definition,
        fileSchemas,
        addedFiles,
        commit.hasDeletes(),
        commit.full(),
        readers.getRequirements());
  }
}
