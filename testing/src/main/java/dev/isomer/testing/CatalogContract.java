package dev.isomer.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.isomer.common.cache.MetadataCache;
import dev.isomer.common.concurrent.ParallelExecutor;
import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.Plugin;
import dev.isomer.spi.PluginContext;
import dev.isomer.spi.catalog.Catalog;
import dev.isomer.spi.catalog.CatalogIdentifier;
import dev.isomer.spi.catalog.CatalogPlugin;
import dev.isomer.spi.catalog.EntryOwner;
import dev.isomer.spi.catalog.EntryStatus;
import dev.isomer.spi.catalog.RegisteredEntry;
import dev.isomer.spi.format.BoundFormat;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.option.OptionKey;
import dev.isomer.spi.option.OptionValues;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The contract tests that every catalog must pass, through the command line and {@link Catalog}.
 * Each test starts with an existing, empty {@link #getNamespace namespace}.
 */
public abstract class CatalogContract {
  /** The password or token to put into {@link #getWrongPasswordOptions}. */
  protected static final String WRONG_PASSWORD = "wrong-s3cret";

  private static final List<String> TARGET_FORMATS = List.of("delta", "iceberg", "hudi");
  private static final List<String> UNUSUAL_NAMES =
      List.of("select", "o'rders\"; drop table x; --", "заказы_注文", "a b%2f?#&+", "v1.orders");
  private static final int EXIT_FAILED = 1;
  private static final int EXIT_REFUSED = 3;
  private static final int EXIT_DIFFERENT = 4;

  /** How long a registrar waits for its competitor, which a catalog's lock may block. */
  private static final int RACE_TIMEOUT_SECONDS = 3;

  @TempDir private Path directory;
  @TempDir private Path cacheDirectory;
  private final ParallelExecutor executor = new ParallelExecutor();

  /** Returns the plugin's name. */
  protected abstract String getCatalogName();

  /** Returns the target formats that the catalog can hold. */
  protected abstract List<String> getSupportedFormats();

  protected String getNamespace() {
    return "lake";
  }

  /** Returns the process options that reach the server, by name. None may be a secret option. */
  protected abstract Map<String, String> getConnectionOptions();

  /** Returns the options for a server at {@code port} of 127.0.0.1, which refuses connections. */
  protected abstract Map<String, String> getUnreachableOptions(int port);

  /**
   * Returns options that the server rejects from now on, which may include secret options. Empty if
   * the catalog has no authentication.
   */
  protected abstract Optional<Map<String, String>> getWrongPasswordOptions();

  /** Returns a number that changes with every write to the namespace, even of equal values. */
  protected abstract long getWriteCount();

  /**
   * Creates a Delta or Iceberg table with at least one row, and its entry, as an engine would.
   *
   * @return commits another row, and updates the entry if the format requires it
   */
  protected abstract Runnable createSourceTable(String name, Location location);

  /** Returns false for a table name that the catalog cannot hold, which Isomer must refuse. */
  protected abstract boolean isValidName(String name);

  protected abstract Storage getStorage();

  /** Writes a Parquet file with one row. */
  protected abstract void writeDataFile(Location file, long id);

  /** Runs the command line, and returns its exit code. */
  protected abstract int runMain(String[] arguments, PrintWriter output);

  @AfterEach
  void closeExecutor() {
    executor.close();
  }

  @Test
  void registersEachCommitAndIdleSyncWritesNothing() throws IOException {
    assertThat(TARGET_FORMATS.stream().filter(getCatalogPlugin()::supportsFormat))
        .containsExactlyInAnyOrderElementsOf(getSupportedFormats());
    for (String format : getSupportedFormats()) {
      TestTable table = new TestTable("Orders", format);
      table.syncStorage();
      assertThat(table.checkEntry()).isEqualTo(EntryStatus.MISSING);
      assertThat(table.register(0)).contains("registered as " + table.identifier);
      assertThat(table.checkEntry()).isEqualTo(EntryStatus.CURRENT);

      for (int commit = 0; commit < 2; commit++) {
        long writeCount = getWriteCount();
        table.appendRow();
        table.syncStorage();
        List<Path> files = listFiles();
        EntryStatus status = table.checkEntry();
        assertThat(getWriteCount()).isEqualTo(writeCount);
        assertThat(listFiles()).isEqualTo(files);

        table.register(0);
        // The entry of a Delta target names only its directory, so a commit leaves it current.
        assertThat(status)
            .isEqualTo(format.equals("delta") ? EntryStatus.CURRENT : EntryStatus.STALE);
        assertThat(getWriteCount() != writeCount).isEqualTo(status == EntryStatus.STALE);
        assertThat(table.checkEntry()).isEqualTo(EntryStatus.CURRENT);
      }

      long writeCount = getWriteCount();
      assertThat(table.register(0)).contains("up-to-date");
      runConnected(0, "verify", table.root.toString());
      assertThat(getWriteCount()).isEqualTo(writeCount);
    }
  }

  /** The first round races to create the entry, and the second to update it. */
  @Test
  void slowerRegistrarDoesNotRevertEntry() {
    for (String format : getSupportedFormats()) {
      TestTable table = new TestTable("orders", format);
      for (int round = 0; round < 2; round++) {
        table.appendRow();
        table.syncStorage();
        CompletableFuture<Void> entryLoaded = new CompletableFuture<>();
        CompletableFuture<Void> competitor =
            entryLoaded.thenRunAsync(
                () -> {
                  table.appendRow();
                  table.register(0);
                });
        Runnable awaitCompetitor =
            () -> {
              if (entryLoaded.complete(null)) {
                competitor
                    .copy()
                    .completeOnTimeout(null, RACE_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
              }
            };
        try (Catalog catalog = connect(getConnectionOptions());
            StoredCatalogTarget target = table.openTarget(awaitCompetitor)) {
          catalog.registerTable(table.identifier, target);
        }
        assertThat(entryLoaded).isDone();
        competitor.join();
        assertThat(table.checkEntry())
            .as("%s, round %d", format, round)
            .isEqualTo(EntryStatus.CURRENT);
      }
    }
  }

  @Test
  void neitherReplacesNorDropsForeignEntry() {
    for (String format : getSupportedFormats()) {
      TestTable table = new TestTable("orders", format);
      createSourceTable(
          table.identifier.table(), Location.of(directory.resolve("foreign-" + format)));
      assertEntryIsForeign(table);

      // The entry of another table's target is foreign too.
      TestTable owner = new TestTable("items", format);
      owner.register(0);
      assertEntryIsForeign(new TestTable("other/items", format));
      assertThat(owner.checkEntry()).isEqualTo(EntryStatus.CURRENT);
    }
  }

  private void assertEntryIsForeign(TestTable table) {
    long writeCount = getWriteCount();
    assertThat(table.register(EXIT_REFUSED))
        .contains(table.identifier.toString(), "--catalog-name");
    assertThat(table.checkEntry()).isEqualTo(EntryStatus.FOREIGN);
    try (Catalog catalog = connect(getConnectionOptions())) {
      assertThat(catalog.dropEntry(table.identifier, table.getOwner())).isFalse();
    }
    runConnected(0, "remove", table.root.toString(), "--to", table.format);
    assertThat(getWriteCount()).isEqualTo(writeCount);
  }

  @Test
  void storesUnusualNamesAsTextOrRefusesThem() {
    TestTable table = new TestTable("o'rders; --", getSupportedFormats().get(0));
    for (String name : UNUSUAL_NAMES) {
      long writeCount = getWriteCount();
      if (!isValidName(name)) {
        assertThat(table.register(EXIT_REFUSED, "--catalog-name", name)).contains(name);
        assertThat(getWriteCount()).isEqualTo(writeCount);
        continue;
      }
      table.register(0, "--catalog-name", name);
      try (Catalog catalog = connect(getConnectionOptions())) {
        assertThat(catalog.listEntries(getNamespace()))
            .extracting(RegisteredEntry::identifier)
            .containsExactly(getIdentifier(name));
        assertThat(runConnected(EXIT_REFUSED, "inspect", getIdentifier(name).toString()))
            .contains("a target that Isomer wrote");
        assertThat(catalog.dropEntry(getIdentifier(name), table.getOwner())).isTrue();
      }
    }
  }

  @Test
  void listsAndFollowsSourcesButNotTargets() {
    Runnable appendRow = createSourceTable("events", Location.of(directory.resolve("e")));
    List<String> names = new ArrayList<>(List.of("events"));
    for (String format : getSupportedFormats()) {
      TestTable table = new TestTable("orders", format);
      table.register(0);
      names.add(table.identifier.table());
    }
    try (Catalog catalog = connect(getConnectionOptions())) {
      List<RegisteredEntry> entries = catalog.listEntries(getNamespace());
      assertThat(entries)
          .map(entry -> entry.identifier().table())
          .containsExactlyInAnyOrderElementsOf(names);
      assertThat(entries)
          .filteredOn(entry -> entry.owner().isEmpty())
          .map(RegisteredEntry::identifier)
          .containsExactly(getIdentifier("events"));
    }

    String source = getIdentifier("events").toString();
    assertThat(runConnected(0, "sync", getIdentifier("*").toString(), "--to", "hudi"))
        .contains(source)
        .doesNotContain("orders");
    appendRow.run();
    runConnected(EXIT_DIFFERENT, "verify", source, "--max-lag", "0s");
    assertThat(runConnected(0, "sync", source, "--to", "hudi")).doesNotContain("up-to-date");
    runConnected(0, "verify", source, "--rows");
    assertThat(runConnected(EXIT_FAILED, "inspect", getIdentifier("absent").toString()))
        .contains("no such table");
  }

  @Test
  void removalDropsEntryAndDeletesNoData() throws IOException {
    for (String format : getSupportedFormats()) {
      TestTable table = new TestTable("orders", format);
      table.register(0);
      List<Path> files = listFiles();
      try (Catalog catalog = connect(getConnectionOptions())) {
        assertThat(catalog.dropEntry(table.identifier, table.getOwner())).isTrue();
        assertThat(catalog.dropEntry(table.identifier, table.getOwner())).isFalse();
        assertThat(listFiles()).isEqualTo(files);

        table.register(0);
        long writeCount = getWriteCount();
        runConnected(0, "remove", table.root.toString(), "--to", format, "--dry-run");
        assertThat(getWriteCount()).isEqualTo(writeCount);
        assertThat(runConnected(0, "remove", table.root.toString(), "--to", format))
            .contains(table.identifier.toString());
        assertThat(catalog.loadEntry(table.identifier)).isEmpty();
        assertThat(getStorage().stat(table.getDataFile(0))).isPresent();
      }
    }
  }

  @Test
  void cutoverReleasesEntryUntilUndoOrIsRefused() {
    TestTable table =
        new TestTable("orders", getSupportedFormats().contains("iceberg") ? "iceberg" : "delta");
    try (Catalog catalog = connect(getConnectionOptions())) {
      if (catalog.getCutover().isEmpty()) {
        assertThat(table.run(EXIT_REFUSED, "migrate", "--cutover", "--writers-stopped"))
            .contains("atomically");
        return;
      }
      for (int run = 0; run < 2; run++) {
        table.run(0, "migrate", "--cutover", "--writers-stopped");
        assertThat(catalog.loadEntry(table.identifier).orElseThrow().owner()).isEmpty();
      }
      table.run(0, "migrate", "--undo-cutover");
      assertThat(catalog.loadEntry(table.identifier).orElseThrow().owner())
          .contains(table.getOwner());
      table.appendRow();
      table.register(0);
      assertThat(table.checkEntry()).isEqualTo(EntryStatus.CURRENT);
    }
  }

  @Test
  void reportsUnreachableServerAsUnavailable() throws IOException {
    // A bound socket that does not listen reserves the port, and connections to it are refused.
    try (Socket socket = new Socket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      assertRegistrationFails(getUnreachableOptions(socket.getLocalPort()), ErrorCode.UNAVAILABLE);
    }
  }

  @Test
  void reportsWrongPasswordWithoutRevealingIt() {
    getWrongPasswordOptions()
        .ifPresentOrElse(
            options -> assertRegistrationFails(options, ErrorCode.ACCESS_DENIED),
            () -> abort("The catalog has no authentication."));
  }

  private void assertRegistrationFails(Map<String, String> options, ErrorCode expectedCode) {
    TestTable table = new TestTable("orders", getSupportedFormats().get(0));
    table.syncStorage();
    long writeCount = getWriteCount();
    assertThatThrownBy(
            () -> {
              try (Catalog catalog = connect(options);
                  StoredCatalogTarget target = table.openTarget(() -> {})) {
                catalog.registerTable(table.identifier, target);
              }
            })
        .isInstanceOfSatisfying(
            IsomerException.class,
            failure -> {
              StringWriter stackTrace = new StringWriter();
              failure.printStackTrace(new PrintWriter(stackTrace));
              assertThat(failure.getCode()).as("%s", stackTrace).isEqualTo(expectedCode);
              assertThat(stackTrace.toString()).doesNotContain(WRONG_PASSWORD);
            });
    assertThat(getWriteCount()).isEqualTo(writeCount);
  }

  /** Runs a command with the connection options, checks its exit code and returns its output. */
  protected final String runConnected(int expectedExitCode, String... arguments) {
    List<String> command = new ArrayList<>(List.of(arguments));
    getConnectionOptions().forEach((name, value) -> command.add("--" + name + "=" + value));
    command.add("--verbose");
    StringWriter output = new StringWriter();
    int exitCode = runMain(command.toArray(String[]::new), new PrintWriter(output));
    assertThat(exitCode).as("%s%n%s", command, output).isEqualTo(expectedExitCode);
    return output.toString();
  }

  private CatalogIdentifier getIdentifier(String table) {
    return new CatalogIdentifier(getCatalogName(), getNamespace(), table);
  }

  private Catalog connect(Map<String, String> options) {
    OptionValues values = OptionValues.NONE;
    for (OptionKey<?> key : getCatalogPlugin().getOptions()) {
      String text = options.get(key.name());
      if (text != null) {
        values = values.withText(key, List.of(text));
      }
    }
    return getCatalogPlugin().connect(values, createContext());
  }

  private PluginContext createContext() {
    return new PluginContext(
        getStorage(), executor, new MetadataCache(cacheDirectory), Clock.systemUTC());
  }

  private CatalogPlugin getCatalogPlugin() {
    return loadPlugin(CatalogPlugin.class, getCatalogName());
  }

  private static <T extends Plugin> T loadPlugin(Class<T> type, String name) {
    return ServiceLoader.load(Plugin.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(plugin -> type.isInstance(plugin) && plugin.getName().equals(name))
        .map(type::cast)
        .findFirst()
        .orElseThrow();
  }

  private List<Path> listFiles() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.sorted().toList();
    }
  }

  /** A partitioned Parquet directory, which is a source for every format, with one target. */
  private final class TestTable {
    final Location root;
    final String format;
    final CatalogIdentifier identifier;
    private int rowCount;

    TestTable(String path, String format) {
      this.root = Location.of(directory.resolve(format).resolve(path));
      this.format = format;
      this.identifier = getIdentifier(root.getName().toLowerCase(Locale.ROOT) + "_" + format);
      appendRow();
    }

    Location getDataFile(int index) {
      return root.resolve("day=d" + index + "/rows.parquet");
    }

    void appendRow() {
      writeDataFile(getDataFile(rowCount), rowCount);
      rowCount++;
    }

    void syncStorage() {
      String namespaceOption = getCatalogPlugin().getNamespaceOption().name();
      runConnected(0, "sync", root.toString(), "--to", format, "--reset", namespaceOption);
    }

    String register(int expectedExitCode, String... options) {
      return run(expectedExitCode, "sync", options);
    }

    String run(int expectedExitCode, String command, String... options) {
      String namespaceFlag = getCatalogPlugin().getNamespaceOption().getFlag();
      return runConnected(
          expectedExitCode,
          Stream.concat(
                  Stream.of(
                      command, root.toString(), "--to", format, namespaceFlag, getNamespace()),
                  Stream.of(options))
              .toArray(String[]::new));
    }

    StoredCatalogTarget openTarget(Runnable afterLoad) {
      BoundFormat boundFormat =
          new BoundFormat(loadPlugin(FormatPlugin.class, format), createContext());
      return new StoredCatalogTarget(
          format, boundFormat.openTarget(root, OptionValues.NONE), afterLoad);
    }

    EntryOwner getOwner() {
      try (StoredCatalogTarget target = openTarget(() -> {})) {
        return target.getOwner();
      }
    }

    EntryStatus checkEntry() {
      try (Catalog catalog = connect(getConnectionOptions());
          StoredCatalogTarget target = openTarget(() -> {})) {
        return catalog.checkEntry(identifier, target);
      }
    }
  }
}
