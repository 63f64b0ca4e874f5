package dev.isomer.cli;

import dev.isomer.Isomer;
import dev.isomer.plugin.EngineOptions;
import dev.isomer.plugin.PluginRegistry;
import dev.isomer.sync.TableResult;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sync",
    description = "Bring the targets of tables up to date.",
    sortOptions = false)
public final class SyncCommand extends TableCommand<TableResult> {
  @Option(names = "--dry-run", description = "Say what would be done, and write nothing.")
  boolean dryRun;

  @Option(
      names = "--rebuild",
      description = "Repair targets: rewrite every entry and copy from the source's files.")
  boolean rebuild;

  @Option(
      names = "--allow-rollback",
      description = "Let an older metadata file move targets backwards.")
  boolean allowRollback;

  @Option(
      names = "--reset",
      split = ",",
      paramLabel = "OPTION",
      description = "Replace the stored value of this option with its default.")
  List<String> resetOptions = new ArrayList<>();

  public SyncCommand(ApplicationOptions applicationOptions) {
    super(applicationOptions);
  }

  @Override
  Options prepareOptions(Options options) {
    for (String name : resetOptions) {
      if (!PluginRegistry.getInstalled().getOptions().getKey(name).isStored()) {
        throw new IllegalArgumentException(
            "--reset takes stored options, and --" + name + " is never stored");
      }
    }
    return options
        .with(EngineOptions.REBUILD, rebuild)
        .with(EngineOptions.ALLOW_ROLLBACK, allowRollback)
        .with(EngineOptions.RESET, resetOptions)
        .withDryRun(dryRun);
  }

  @Override
  TableResult runTable(Isomer isomer, String table, Options options, Progress progress) {
    return isomer.sync(table, options, progress);
  }

  @Override
  ResultFormatter<TableResult> getFormatter() {
    return new SyncResultFormatter(false, dryRun);
  }
}
