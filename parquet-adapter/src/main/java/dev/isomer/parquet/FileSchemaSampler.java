package dev.isomer.parquet;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.io.parquet.footer.FooterReader;
import dev.isomer.io.parquet.footer.ParquetFooter;
import dev.isomer.io.parquet.read.NanosecondScanner;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.model.layout.FileSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;

/**
 * Finds the distinct schemas of a directory's files. The metadata cache stores one file per schema
 * for each position, so after an append only those files and the new ones are opened.
 */
final class FileSchemaSampler {
  /** A schema, and the oldest file that has it. */
  record SchemaSample(FileSchema fileSchema, DataFile file) {}

  private final Storage storage;
  private final ParallelExecutor executor;
  private final MetadataCache metadataCache;
  private final DataFileLister lister;
  private final Location root;
  private final boolean narrowsNanoseconds;

  /** With {@code narrowsNanoseconds}, a timestamp column of whole microseconds has that unit. */
  FileSchemaSampler(
      Storage storage,
      ParallelExecutor executor,
      MetadataCache metadataCache,
      DataFileLister lister,
      Location root,
      boolean narrowsNanoseconds) {
    this.narrowsNanoseconds = narrowsNanoseconds;
    this.storage = storage;
    this.executor = executor;
    this.metadataCache = metadataCache;
    this.lister = lister;
    this.root = root;
  }

  /**
   * Returns the samples oldest first. {@code snapshot} is at {@code to} and contains all files of
   * {@code from}.
   */
  List<SchemaSample> sampleSchemas(
      DirectorySnapshot snapshot, SourcePosition from, SourcePosition to) {
    long previousModificationTime = FileSetDigest.getMaxModificationTime(from);
    Optional<long[]> cachedSampleKeys = metadataCache.getKeys(getCacheKey(from));
    FooterReader footerReader = new FooterReader(storage);
    Map<FileSchema, DataFile> oldestFileBySchema = new ConcurrentHashMap<>();
    executor.forEachBatch(
        snapshot.getFiles(
            file ->
                cachedSampleKeys.isEmpty()
                    || file.modificationTime() > previousModificationTime
                    || Arrays.binarySearch(cachedSampleKeys.get(), file.computeKey()) >= 0),
        storage.getReadConcurrency(root),
        1,
        files ->
            files.forEach(
                file ->
                    oldestFileBySchema.merge(
                        readFileSchema(footerReader, file.location()),
                        file,
                        BinaryOperator.minBy(DataFile.OLDEST_FIRST))));
    metadataCache.putKeys(
        getCacheKey(to),
        oldestFileBySchema.values().stream().mapToLong(DataFile::computeKey).toArray());
    return oldestFileBySchema.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(DataFile.OLDEST_FIRST))
        .map(sample -> new SchemaSample(sample.getKey(), sample.getValue()))
        .toList();
  }

  private Location getCacheKey(SourcePosition position) {
    return root.resolve(position.version() + (narrowsNanoseconds ? "-microseconds" : ""));
  }

  private FileSchema readFileSchema(FooterReader footerReader, Location file) {
    try {
      ParquetFooter footer = footerReader.readFooter(file);
      return narrowsNanoseconds
          ? NanosecondScanner.narrowColumns(storage, file, footer)
          : footer.getFileSchema();
    } catch (IsomerException e) {
      if (e instanceof RefusedException || lister.isParquet(file)) {
        throw e;
      }
      throw new IsomerException(
          "The file " + file + " is not Parquet, or is still being written.",
          "Wait for its writer, move it out of the table, or start its name with _ to hide it.",
          e);
    }
  }
}
