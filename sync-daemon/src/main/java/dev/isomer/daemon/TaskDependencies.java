package dev.isomer.daemon;

import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The dependencies shared by the tasks of all tables.
 *
 * @param minPollInterval bounds the total polling load of many tables
 */
record TaskDependencies(
    Clock clock,
    Scheduler scheduler,
    EndpointResolver endpointResolver,
    SyncResultRecorder resultRecorder,
    Set<String> notifiedSchemes,
    Optional<CommitDirectoryWatcher> directoryWatcher,
    Supplier<Duration> minPollInterval) {}
