package dev.isomer.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.isomer.maintenance.DroppedSourceSweeper;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.commit.SourcePosition;
import dev.isomer.model.io.Storage;
import dev.isomer.options.ConfiguredTable;
import dev.isomer.options.InheritedOptions;
import dev.isomer.options.OptionRecorder;
import dev.isomer.options.StoredOptions;
import dev.isomer.options.StoredRegistration;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.registration.PublishedTarget;
import dev.isomer.registration.RegistrationOptions;
import dev.isomer.spi.format.ExportedMetadata;
import dev.isomer.spi.format.TableSource;
import dev.isomer.spi.format.TableTarget;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.table.DetectedSource;
import dev.isomer.table.ExceptionTranslator;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import dev.isomer.table.SourceVersion;
import dev.isomer.table.SyncLag;
import dev.isomer.table.SyncState;
import dev.isomer.table.TableReference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A table that is open for syncing. Keeping it open between runs saves loading the table again. One
 * thread uses it at a time.
 */
public final class TableSync implements AutoCloseable {
  private final SyncEngine engine;
  private final String tableName;
  private final Options options;
  private final ConfiguredTable table;
  private final Map<List<Object>, TableTarget> targets = new HashMap<>();
  private final Map<String, Optional<TargetResult.SyncedVersion>> registeredVersions =
      new HashMap<>();
  private final Map<String, Optional<SyncLag>> lags = new HashMap<>();
  private final Map<String, SyncedHead> syncedHeads = new HashMap<>();
  private final Map<String, Location> metadataFiles = new HashMap<>();
  private @Nullable Location lastSourceLocation;

  private record SyncedHead(TableSource source, SourcePosition position) {}

  TableSync(SyncEngine engine, String tableName, Options options) {
    this.table = engine.tableFactory.createTable(tableName, options);
    this.engine = engine;
    this.tableName = tableName;
    this.options = options;
  }

  /** Brings every target up to date. Failures are in the result; none is thrown. */
  public TableResult run(Progress progress) {
    return run(options.to(), progress);
  }

  /** Brings only the targets in {@code formats} up to date. */
  public TableResult run(List<String> formats, Progress progress) {
    return run(formats, Set.of(), progress, null);
  }

  /**
   * Brings every target but those in {@code skippedFormats} up to date. {@code registrationQueue}
   * receives the updates of catalog entries, and the run does not wait for them.
   */
  public TableResult runExcept(
      Set<String> skippedFormats,
      Progress progress,
      Consumer<PendingRegistration> registrationQueue) {
    return run(options.to(), skippedFormats, progress, registrationQueue);
  }

  private TableResult run(
      List<String> formats,
      Set<String> skippedFormats,
      Progress progress,
      @Nullable Consumer<PendingRegistration> registrationQueue) {
    TableResult result;
    try {
      String sourceFormat = table.loadOptions();
      List<String> targetFormats =
          new ArrayList<>(formats.isEmpty() ? getDefaultFormats(sourceFormat) : formats);
      targetFormats.removeAll(skippedFormats);
      syncedHeads.keySet().retainAll(targetFormats);
      List<TableResult> results = new ArrayList<>();
      for (Options group : table.groupTargets(targetFormats)) {
        results.add(syncGroup(group, progress, registrationQueue));
      }
      result =
          results.isEmpty()
              ? new TableResult(tableName, Optional.empty(), List.of(), List.of(), List.of())
              : TableResult.merge(results, targetFormats);
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      List<String> knownFormats = formats.isEmpty() ? table.getStoredFormats() : formats;
      List<String> failedFormats =
          new ArrayList<>(
              knownFormats.isEmpty() ? engine.formatRegistry.getTargetFormatNames() : knownFormats);
      failedFormats.removeAll(skippedFormats);
      result = createFailedResult(failedFormats, e);
    }
    metadataFiles.clear();
    if (!result.succeeded()) {
      // The cached state may be the cause of the failure, or partially updated.
      close();
    }
    return result;
  }

  private List<String> getDefaultFormats(String sourceFormat) {
    List<String> formats =
        new ArrayList<>(engine.formatRegistry.getOtherTargetFormats(sourceFormat));
    if (!options.formatOptions().isSet(EngineOptions.ALL_FORMATS)) {
      formats.retainAll(table.getStoredFormats());
    }
    if (formats.isEmpty()) {
      throw new IsomerException(
          ErrorCode.TARGET_NOT_FOUND,
          "The table has no target with stored options.",
          "Name the target formats with --to, or with 'to:' in a --config file: "
              + String.join(", ", engine.formatRegistry.getOtherTargetFormats(sourceFormat))
              + ".");
    }
    return formats;
  }

  private TableResult syncGroup(
      Options group, Progress progress, @Nullable Consumer<PendingRegistration> registrationQueue) {
    try {
      DetectedSource source = table.openSource(group);
      lastSourceLocation = source.source().getLocation();
      return run(
          new SyncRequest(
              source, group, progress, engine.storage, engine.executor, Optional.empty()),
          registrationQueue);
    } catch (RuntimeException | VirtualMachineError | LinkageError e) {
      return createFailedResult(group.to(), e);
    }
  }

  private TableResult createFailedResult(List<String> formats, Throwable failure) {
    return TableResult.createFailed(
        tableName, formats, sweepIfDropped(formats, ExceptionTranslator.translate(failure)));
  }

  /**
   * Deletes the copies of a dropped source. Returns {@code failure}, saying so if there were any.
   */
  private IsomerException sweepIfDropped(List<String> formats, IsomerException failure) {
    int deletedCount = 0;
    try {
      Location location = findSourceLocation();
      if (location != null && !options.dryRun()) {
        for (Options group : table.groupTargets(formats)) {
          deletedCount +=
              new DroppedSourceSweeper(
                      engine.formatRegistry, engine.storage, engine.executor, location, group)
                  .sweepTargets(group.to());
        }
      }
    } catch (RuntimeException e) {
      failure.addSuppressed(e);
    }
    return deletedCount == 0
        ? failure
        : new IsomerException(
            "The source %s was dropped, so its targets' copies were deleted (%d). %s"
                .formatted(tableName, deletedCount, failure.getProblem()),
            failure.getRemedy(),
            failure);
  }

  private @Nullable Location findSourceLocation() {
    if (TableReference.parse(tableName) instanceof TableReference.Path path) {
      return path.location();
    }
    // With both metadata and originals outside its directory, a table there always looks dropped.
    return options.formatOptions().get(CommonOptions.ALLOW_COPY_FROM).isPresent()
        ? null
        : lastSourceLocation;
  }

  /**
   * Returns whether the source may have new commits since the last run, using its cheapest request.
   * It is true for a deleted or recreated source. Only a run detects a corrupt target.
   */
  public boolean mayBeBehind() {
    try {
      return syncedHeads.isEmpty()
          || syncedHeads.values().stream()
              .distinct()
              .anyMatch(head -> head.source().mayHaveNewCommits(head.position()));
    } catch (RuntimeException e) {
      // A run reports it.
      return true;
    }
  }

  /** Returns a target's lag after the last run; empty if it is current or the lag is unknown. */
  public Optional<SyncLag> lag(String format) {
    return lags.getOrDefault(format, Optional.empty());
  }

  /**
   * Estimates a target's lag from the source's commit files, after a run that could not read them.
   * Empty if none is found.
   */
  public Optional<SyncLag> estimateLag(String format) {
    Location location = findSourceLocation();
    if (location == null) {
      return Optional.empty();
    }
    try (TableTarget target = openStoredTarget(format, location)) {
      return target
          .loadState()
          .map(loaded -> SyncState.decode(loaded.syncState(), target.getLocation()))
          .flatMap(
              state -> {
                try (TableSource source =
                    engine
                        .formatRegistry
                        .getFormat(state.sourceFormat())
                        .openSource(location, options.formatOptions())) {
                  return SyncLag.estimateFromFiles(source, state);
                }
              });
    } catch (RuntimeException ignored) {
      // The run has reported why the table cannot be read.
      return Optional.empty();
    }
  }

  /** Uses its own copy of the stored options, since a failed run discards this instance's. */
  private TableTarget openStoredTarget(String format, Location root) {
    Options resolved =
        InheritedOptions.resolveOptions(
            engine.storage, StoredOptions.read(engine.storage, root), format, options);
    return engine.formatRegistry.openTargetAt(format, root, resolved);
  }

  /** Returns the directories in which a commit to {@code source} creates a file. */
  public List<Location> listCommitDirectories(SourceVersion source) {
    return engine.formatRegistry.getFormat(source.format()).plugin().getCommitDirectories().stream()
        .map(source.location()::resolve)
        .toList();
  }

  /**
   * Exports the latest version of {@code source} if it is in {@code format}, and otherwise a
   * version of that target which is no older than the last run's.
   *
   * @param format a format whose catalog entries point at a metadata file
   * @throws IsomerException if the metadata is missing or unreadable
   */
  public ExportedMetadata exportMetadata(SourceVersion source, String format) {
    if (format.equals(source.format())) {
      TableSource openSource = table.openSource(options.withFrom(format)).source();
      openSource.loadLatestPosition();
      return openSource.exportMetadata().orElseThrow();
    }
    Location file =
        metadataFiles.computeIfAbsent(format, key -> findMetadataFile(format, source.location()));
    return new ExportedMetadata(file, new String(engine.storage.readAllBytes(file), UTF_8));
  }

  private Location findMetadataFile(String format, Location root) {
    try (TableTarget target = openStoredTarget(format, root);
        PublishedTarget published = PublishedTarget.of(format, target, false)) {
      return published.loadEntry().metadataFile().orElseThrow().committedLocation();
    }
  }

  TableResult run(SyncRequest request) {
    return run(request, null);
  }

  private TableResult run(
      SyncRequest request, @Nullable Consumer<PendingRegistration> registrationQueue) {
    List<Storage.AccessScope> scopes = new ArrayList<>();
    try {
      return syncTargets(request, scopes, registrationQueue);
    } finally {
      scopes.forEach(Storage.AccessScope::close);
    }
  }

  private TableResult syncTargets(
      SyncRequest request,
      List<Storage.AccessScope> scopes,
      @Nullable Consumer<PendingRegistration> registrationQueue) {
    Instant now = engine.clock.instant();
    Optional<String> metadataDirectory =
        engine
            .formatRegistry
            .getFormat(request.table().format())
            .plugin()
            .getCapabilities()
            .metadataDirectoryName();
    Map<Location, MetadataAccess> accessByLocation = new HashMap<>();
    Map<String, TargetSyncTask> tasks = new LinkedHashMap<>();
    List<Supplier<TargetResult>> results = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    StoredOptions stored = table.getStoredOptions(request.getSource().getLocation());
    Map<String, OptionRecorder> recorders = new LinkedHashMap<>();
    for (String format : request.options().to()) {
      if (format.equals(request.table().format()) && options.canSkipOwnFormat()) {
        results.add(() -> TargetResult.createUpToDate(format, Optional.of(stored.root())));
        notes.add("The table is itself the " + format + " source, so that format is skipped.");
        continue;
      }
      try {
        TableTarget target =
            targets.computeIfAbsent(
                List.of(format, request.options().formatOptions()),
                key ->
                    engine.formatRegistry.openTarget(format, request.table(), request.options()));
        StoredRegistration registration =
            engine.tableFactory.createRegistration(tableName, stored, format, request.options());
        // Targets at one location are in each other's scope, and so must have one access.
        MetadataAccess access =
            accessByLocation.computeIfAbsent(
                target.getLocation(),
                location -> new MetadataAccess(request, location, metadataDirectory));
        OptionRecorder recorder =
            new OptionRecorder(
                request.storage(),
                stored,
                request.options(),
                registration.describeTarget(target.getLocation()),
                access);
        recorders.put(format, recorder);
        scopes.add(request.storage().openAccessScope(target.getLocation(), access));
        TargetSyncTask task =
            new TargetSyncTask(
                request,
                format,
                target,
                engine.formatRegistry.getReaderSet(format, request.options()),
                now,
                access,
                new TargetGuard(request, target.getLocation(), recorder),
                engine.cache);
        tasks.put(format, task);
        results.add(
            () ->
                registerInCatalogs(
                    RelocationHint.addIfDenied(task.buildResult(), target, stored.root()),
                    registration,
                    target,
                    registrationQueue));
      } catch (IsomerException e) {
        results.add(() -> TargetResult.createFailed(format, e));
      }
    }
    SharedLocationChecker sharedLocationChecker =
        new SharedLocationChecker(
            engine.formatRegistry, engine.catalogRegistry, tableName, request);
    SourcePosition head;
    try {
      head = new SyncRun(request, List.copyOf(tasks.values()), sharedLocationChecker).run();
      tasks.values().forEach(task -> task.runIsolated(task::sweepRetiredCopies));
    } finally {
      tasks.values().forEach(TargetSyncTask::close);
    }
    for (String format : request.options().to()) {
      syncedHeads.put(format, new SyncedHead(request.getSource(), head));
    }
    notes.addAll(request.getSource().getNotes());
    if (request.getSource().isPinned()) {
      notes.add("The table is named by one metadata file, so later commits are not followed.");
    }
    for (Map.Entry<String, TargetSyncTask> task : tasks.entrySet()) {
      OptionRecorder recorder = requireNonNull(recorders.get(task.getKey()));
      task.getValue().runIsolated(recorder::storeAfterRun);
      notes.addAll(recorder.describeChanges());
    }
    tasks.forEach((format, task) -> lags.put(format, task.computeLag(head)));
    return new TableResult(
        tableName,
        Optional.of(request.table().toSourceVersion(head)),
        results.stream().map(Supplier::get).toList(),
        notes,
        List.of());
  }

  /** The first run registers even if it is idle, to complete a previously failed registration. */
  private TargetResult registerInCatalogs(
      TargetResult result,
      StoredRegistration registration,
      TableTarget target,
      @Nullable Consumer<PendingRegistration> registrationQueue) {
    RegistrationOptions registrationOptions =
        RegistrationOptions.of(registration.options().formatOptions());
    boolean needsRegistration =
        result.commitCount() > 0
            || (result.error().isEmpty()
                && !result.currentVersion().equals(registeredVersions.get(result.format())));
    if (!registrationOptions.isEnabled() || options.dryRun() || !needsRegistration) {
      return result;
    }
    try {
      Function<TableTarget, List<String>> updateEntries =
          openTarget -> registration.registerTarget(openTarget, result.commitCount() > 0);
      List<String> entries = List.of();
      if (registrationQueue == null) {
        entries = updateEntries.apply(target);
      } else {
        Location source = registration.stored().root();
        registrationQueue.accept(
            new PendingRegistration(
                result.format(),
                registrationOptions.namespacesByCatalog().keySet(),
                () -> {
                  // Opened again, since the target that this instance holds is not thread-safe.
                  try (TableTarget reopened =
                      engine.formatRegistry.openTargetAt(
                          result.format(), source, registration.options())) {
                    return updateEntries.apply(reopened);
                  }
                }));
      }
      registeredVersions.put(result.format(), result.currentVersion());
      return result.withCatalogEntries(
          entries, engine.registrar.getNotes(registrationOptions, result.format()));
    } catch (RuntimeException e) {
      return result.error().isPresent()
          ? result
          : result.withError(ExceptionTranslator.translate(e));
    }
  }

  /** Closes the source and the targets. A later run reopens them. */
  @Override
  public void close() {
    targets.values().forEach(TableTarget::close);
    targets.clear();
    registeredVersions.clear();
    syncedHeads.clear();
    table.close();
  }
}
