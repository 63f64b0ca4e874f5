package dev.isomer.delta.reference;

import dev.isomer.delta.log.CoordinatedLog;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.ReferenceFile;
import dev.isomer.spi.format.ReferenceReader;
import dev.isomer.spi.format.UnsupportedByLibraryException;
import io.delta.kernel.Snapshot;
import io.delta.kernel.SnapshotBuilder;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.exceptions.UnsupportedProtocolVersionException;
import io.delta.kernel.exceptions.UnsupportedTableFeatureException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.actions.DeletionVectorDescriptor;
import io.delta.kernel.internal.files.ParsedLogData;
import io.delta.kernel.internal.snapshot.LogSegment;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Lists one version of a Delta table through Delta Kernel. */
public final class DeltaReferenceReader implements ReferenceReader {
  // Kernel retains a URI for each file action after the checkpoint: about 450 bytes for an action
  // of 200 bytes or more.
  private static final int HEAP_BYTES_PER_COMMIT_BYTE = 3;
  private static final long MAX_ROW_GROUP_BYTES = 128 << 20;

  private final Engine engine;
  private final Location root;
  private final long version;
  private final Optional<CoordinatedLog> coordinatedLog;
  private final boolean isZonelessTimestampUtc;
  private @Nullable Snapshot snapshot;

  private DeltaReferenceReader(
      Storage storage,
      Location root,
      long version,
      Optional<CoordinatedLog> coordinatedLog,
      boolean isZonelessTimestampUtc) {
    this.engine =
        new DefaultEngine(new KernelFileIo(storage)) {
          @Override
          public ParquetHandler getParquetHandler() {
            return new KernelParquetHandler(storage);
          }
        };
    this.root = root;
    this.version = version;
    this.coordinatedLog = coordinatedLog;
    this.isZonelessTimestampUtc = isZonelessTimestampUtc;
  }

  /**
   * Returns the interface type, so that bytecode verification of a caller does not load this class.
   */
  public static ReferenceReader create(
      Storage storage,
      Location root,
      long version,
      Optional<CoordinatedLog> coordinatedLog,
      boolean isZonelessTimestampUtc) {
    return new DeltaReferenceReader(storage, root, version, coordinatedLog, isZonelessTimestampUtc);
  }

  @Override
  public String getLibraryName() {
    return "Delta Kernel";
  }

  @Override
  public long estimateHeapBytes() {
    LogSegment segment = loadSnapshot().getLogSegment();
    long commitBytes = segment.getDeltas().stream().mapToLong(FileStatus::getSize).sum();
    long checkpointBytes =
        segment.getCheckpoints().stream().mapToLong(FileStatus::getSize).max().orElse(0);
    return HEAP_BYTES_PER_COMMIT_BYTE * commitBytes
        + Math.min(checkpointBytes, MAX_ROW_GROUP_BYTES);
  }

  private Snapshot loadSnapshot() {
    if (snapshot == null) {
      try {
        snapshot = newSnapshotBuilder().build(engine);
        // Kernel parses the schema lazily.
        snapshot.getSchema();
      } catch (UnsupportedTableFeatureException | UnsupportedProtocolVersionException e) {
        throw new UnsupportedByLibraryException(IsomerException.describeFailure(e));
      } catch (KernelException e) {
        // Kernel has no exception class for the void type, which Spark reads and a target may have.
        String message = IsomerException.describeFailure(e);
        throw message.contains("unsupported Delta data type")
            ? new UnsupportedByLibraryException(message)
            : e;
      }
    }
    return snapshot;
  }

  private SnapshotBuilder newSnapshotBuilder() {
    SnapshotBuilder builder =
        TableManager.loadSnapshot(KernelFileIo.toKernelPath(root)).atVersion(version);
    if (coordinatedLog.isEmpty()) {
      return builder;
    }
    List<ParsedLogData> stagedCommits =
        coordinatedLog.get().stagedCommits().stream()
            .map(commit -> ParsedLogData.forFileStatus(KernelFileIo.toFileStatus(commit.entry())))
            .toList();
    return builder
        .withLogData(stagedCommits)
        .withMaxCatalogVersion(coordinatedLog.get().latestVersion());
  }

  @Override
  public void listLiveFiles(
      Consumer<ReferenceFile> fileConsumer, Consumer<String> limitationConsumer) {
    KernelPartitionDecoder partitionDecoder =
        new KernelPartitionDecoder(loadSnapshot(), isZonelessTimestampUtc);
    try (CloseableIterator<Row> scanFiles =
        Utils.intoRows(loadSnapshot().getScanBuilder().build().getScanFiles(engine))) {
      scanFiles.forEachRemaining(
          scanFile -> fileConsumer.accept(toReferenceFile(scanFile, partitionDecoder)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ReferenceFile toReferenceFile(
      Row scanFile, KernelPartitionDecoder partitionDecoder) {
    FileStatus file = InternalScanFileUtils.getAddFileStatus(scanFile);
    DeletionVectorDescriptor deletionVector =
        InternalScanFileUtils.getDeletionVectorDescriptorFromRow(scanFile);
    return new ReferenceFile(
        Location.of(file.getPath()),
        file.getSize(),
        partitionDecoder.decodeValues(InternalScanFileUtils.getPartitionValues(scanFile)),
        deletionVector == null ? 0 : deletionVector.getCardinality(),
        true);
  }
}
