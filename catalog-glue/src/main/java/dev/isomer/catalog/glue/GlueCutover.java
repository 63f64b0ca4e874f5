package dev.isomer.catalog.glue;

import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.metastore.EntryParameters;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/**
 * Points a Glue entry at a cut-over table, and reverts that. Glue archives the replaced definition,
 * and the revert restores it from the archive.
 */
record GlueCutover(GlueTable glueTable) {
  private static final String PRE_CUTOVER_VERSION_KEY = "isomer.version_before_cutover";

  void commitCutover(CatalogTarget target, List<String> formatParameterPrefixes) {
    Table table = glueTable.load();
    EntryOwner owner = target.getOwner();
    // A writer may have dropped PRE_CUTOVER_VERSION_KEY, and its commits must not be reverted.
    boolean pointsAtTarget =
        EntryParameters.isCutOver(
            table.parameters(), GlueTableConverter.getStorageDescriptor(table).location(), owner);
    if (pointsAtTarget || table.parameters().containsKey(PRE_CUTOVER_VERSION_KEY)) {
      return;
    }
    TableInput retainedInput =
        GlueTableConverter.toTableInput(table).toBuilder()
            .parameters(
                EntryParameters.removeTableParameters(table.parameters(), formatParameterPrefixes))
            .storageDescriptor(
                descriptor ->
                    descriptor.columns(GlueTableConverter.getStorageDescriptor(table).columns()))
            .build();
    TableInput converted =
        GlueTableConverter.applyEntry(
            retainedInput, owner, target.loadEntry(), MetadataFile::createIfAbsent);
    Map<String, String> parameters = EntryParameters.removeOwner(converted.parameters());
    parameters.put(PRE_CUTOVER_VERSION_KEY, table.versionId());
    glueTable.update(
        table, converted.copy(builder -> builder.parameters(parameters)), /* skipArchive= */ false);
  }

  /** The update is conditional, so it fails if a writer commits through the entry concurrently. */
  void revertCutover() {
    Table table = glueTable.load();
    String previousVersionId = table.parameters().get(PRE_CUTOVER_VERSION_KEY);
    if (previousVersionId == null) {
      return;
    }
    EntryParameters.requireNoCommitSinceCutover(glueTable.identifier(), table.parameters());
    glueTable.update(
        table,
        GlueTableConverter.toTableInput(glueTable.loadVersion(previousVersionId)),
        /* skipArchive= */ false);
  }
}
