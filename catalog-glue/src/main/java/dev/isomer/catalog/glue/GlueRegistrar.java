package dev.isomer.catalog.glue;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.isomer.common.hive.HiveParameters;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.spi.catalog.CatalogEntry;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogTarget;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.MetadataFile;
import dev.isomer.spi.catalog.metastore.MetastoreEntry;
import dev.isomer.spi.catalog.metastore.MetastoreRegistrar;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.OperationTimeoutException;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;
import software.amazon.awssdk.services.glue.model.TableOptimizerType;

/** Registers one target in Glue. */
record GlueRegistrar(GlueTable glueTable, CatalogTarget target)
    implements MetastoreEntry<Table, TableInput> {
  /** Rereading the entry also determines whether a write that timed out was applied. */
  private static final RetryPolicy<Object> CONFLICT_RETRY_POLICY =
      RetryPolicy.builder()
          .handle(
              List.of(
                  ConcurrentModificationException.class,
                  AlreadyExistsException.class,
                  OperationTimeoutException.class))
          .withMaxAttempts(8)
          .withBackoff(Duration.ofMillis(50), Duration.ofSeconds(2))
          .withJitter(0.5)
          .build();

  void register() {
    Failsafe.with(CONFLICT_RETRY_POLICY)
        .run(attempt -> new MetastoreRegistrar<>(this, target).registerTarget(attempt.isRetry()));
  }

  EntryStatus checkEntry() {
    return new MetastoreRegistrar<>(this, target).checkEntry();
  }

  @Override
  public CatalogIdentifier getIdentifier() {
    return glueTable.identifier();
  }

  @Override
  public String describeRemoval() {
    return "with `aws glue delete-table` (not DROP TABLE)";
  }

  @Override
  public Optional<Table> loadIfPresent() {
    return glueTable.loadIfPresent();
  }

  @Override
  public TableInput toDefinition(Table table) {
    return GlueTableConverter.toTableInput(table);
  }

  @Override
  public TableInput createEmptyDefinition() {
    return TableInput.builder().name(getIdentifier().table()).build();
  }

  @Override
  public Map<String, String> getParameters(TableInput input) {
    return input.parameters();
  }

  @Override
  public TableInput withParameters(TableInput input, Map<String, String> parameters) {
    return input.copy(builder -> builder.parameters(parameters));
  }

  @Override
  public TableInput applyEntry(
      TableInput currentInput,
      CatalogEntry entry,
      Function<MetadataFile, Location> metadataLocator) {
    TableInput desiredInput =
        GlueTableConverter.applyEntry(currentInput, target.getOwner(), entry, metadataLocator);
    // Release 07ff04a wrote some entries without Hive classes, and an idle sync must write nothing.
    return !target.hasNewCommits()
            && GlueTableConverter.removeHiveClasses(desiredInput).equals(currentInput)
        ? currentInput
        : desiredInput;
  }

  @Override
  public void createTable(TableInput input) {
    glueTable.create(input);
    glueTable.loadIfPresent().ifPresent(this::deleteTableIfOptimized);
  }

  @Override
  public void updateTable(Table base, TableInput input) {
    // Without SkipArchive, every sync would count against the account's table version quota.
    glueTable.update(base, input, /* skipArchive= */ true);
  }

  @Override
  public void syncPartitions(TableInput input, Map<List<String>, Location> locationsByValues) {
    new GluePartitions(glueTable, input).syncPartitions(locationsByValues);
  }

  /** A new table can inherit optimizers from its catalog. */
  private void deleteTableIfOptimized(Table created) {
    try {
      validateTable(created);
    } catch (RefusedException refusal) {
      try {
        glueTable.delete();
      } catch (SdkException e) {
        throw new RefusedException(
            refusal.getProblem(),
            "Disable it now: Isomer could not remove the entry that it had just created.");
      }
      throw refusal;
    }
  }

  /** Refuses a table that has an optimizer. */
  @Override
  public void validateTable(Table table) {
    // Glue optimizes only the tables that have a metadata file.
    if (!table.parameters().containsKey(HiveParameters.METADATA_LOCATION)) {
      return;
    }
    for (TableOptimizerType type : TableOptimizerType.knownValues()) {
      if (glueTable.isOptimizerEnabled(table, type)) {
        throw new RefusedException(
            glueTable.identifier()
                + " has Glue's "
                + type
                + " optimizer enabled, which can rewrite the target or delete the source's files.",
            "Disable the optimizer for this table, including any that it inherits from the catalog.");
      }
    }
  }
}
