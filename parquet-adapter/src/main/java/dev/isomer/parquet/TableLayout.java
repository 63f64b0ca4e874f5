package dev.isomer.parquet;

import dev.isomer.model.Location;
import dev.isomer.model.schema.TableDefinition;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Determines the files, the schema and the partition values of a table without a log. */
sealed interface TableLayout permits DirectoryLayout, CatalogLayout {
  /** {@code partitionParser} returns a file's partition values, and is thread-safe. */
  record Description(
      TableDefinition definition,
      Function<Location, List<@Nullable Object>> partitionParser,
      List<String> notes) {}

  /** Returns the digest of the table's latest files. */
  FileSetDigest loadLatestDigest();

  /** Passes every data file to {@code action}, on several threads. */
  void forEachFile(Consumer<DataFile> action);

  /** Returns a string that changes whenever the same files would give different rows. */
  String describeSettings();

  /** Returns whether the files that match {@code filter} have the snapshot's partition types. */
  boolean hasSamePartitionTypes(DirectorySnapshot snapshot, Predicate<DataFile> filter);

  /** {@code sampler} reads footers, so it is called after the checks that need none. */
  Description describeTable(
      DirectorySnapshot snapshot, Supplier<List<FileSchemaSampler.SchemaSample>> sampler);
}
