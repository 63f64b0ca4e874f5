package dev.isomer.hudi.write;

import dev.isomer.hudi.HudiOptions;
import dev.isomer.hudi.table.HudiPaths;
import dev.isomer.hudi.table.HudiTableProperties;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.file.ReplacementFileName;
import dev.isomer.model.io.Storage;
import dev.isomer.spi.format.FormatPlugin;
import dev.isomer.spi.option.CommonOptions;
import dev.isomer.spi.option.OptionValues;
import dev.isomer.storage.WriteRestrictedStorage;
import java.util.Optional;

/**
 * Where a target's base path is. Hudi reads only files below that path, and some of its statements
 * delete the path recursively. So a linked target has its own base path, with one symbolic link per
 * shared file, while an in-place target uses the source's directory.
 *
 * @param table the directory of the source's files
 * @param writeRoot the directory that the user named, {@code table} or {@code --output}
 */
public record TargetLayout(Location table, Location writeRoot, Location basePath) {

  /**
   * Hudi needs {@code .parquet} anywhere in a file name, whereas a recursive glob on the source
   * matches only names that end in it.
   */
  static final String LINK_SUFFIX = ".link";

  /** Selects the layout of the existing target, or else the one that the options request. */
  public static TargetLayout select(Storage storage, Location table, OptionValues options) {
    TargetLayout colocated = new TargetLayout(table, table, table);
    if (!table.isLocal()
        || options.get(CommonOptions.REMOVED_TARGET).equals(Optional.of(table))
        || hasColocatedTarget(storage, new HudiPaths(table))) {
      return colocated;
    }
    Location root = options.get(CommonOptions.OUTPUT).filter(Location::isLocal).orElse(table);
    Location basePath = root.resolve(FormatPlugin.MANAGED_DIRECTORY).resolve("hudi");
    if (options.isSet(HudiOptions.COLOCATED)) {
      if (new CommitRecordStore(storage, new HudiPaths(basePath)).hasAny()) {
        throw new RefusedException(
            "The table already has a Hudi target at %s, which an in-place one would leave outdated."
                .formatted(basePath),
            "Omit --" + HudiOptions.COLOCATED.name() + ", or delete that directory first.");
      }
      return colocated;
    }
    if (table.equals(basePath) || table.getRelativePath(basePath).isPresent()) {
      throw new RefusedException(
          "The base path %s contains the source table, which dropping the Hudi table would delete."
              .formatted(basePath),
          "Set --output to another directory.");
    }
    return new TargetLayout(
        options.get(CommonOptions.DATA_DIRECTORY).filter(Location::isLocal).orElse(table),
        root,
        basePath);
  }

  private static boolean hasColocatedTarget(Storage storage, HudiPaths paths) {
    return new CommitRecordStore(storage, paths).hasAny()
        || (storage.stat(paths.getPropertiesFile()).isPresent()
            && HudiTableProperties.read(storage, paths).isTarget());
  }

  /** Restricts writes to the target's metadata, replacement files and links. */
  public Storage restrictWrites(Storage storage, OptionValues options) {
    return new WriteRestrictedStorage(
        storage, writeRoot, path -> isManagedFile(writeRoot.resolve(path)), options);
  }

  private boolean isManagedFile(Location file) {
    return file.getRelativePath(basePath)
        .filter(
            path ->
                path.startsWith(".hoodie/")
                    || isLink(path)
                    || ReplacementFileName.parse(file).isPresent())
        .isPresent();
  }

  boolean isLinked() {
    return !basePath.equals(table);
  }

  boolean isLink(String path) {
    return path.endsWith(LINK_SUFFIX) && isLinked();
  }

  /** The directory to delete in order to remove the target's metadata. */
  Location getRemovableDirectory() {
    return isLinked() ? basePath : new HudiPaths(basePath).getMetaDirectory();
  }

  /** The path below the base path at which readers open a shared file or a replacement file. */
  String toListedPath(Location file) {
    Optional<String> direct = file.getRelativePath(basePath);
    return direct.isPresent()
        ? direct.get()
        : file.getRelativePath(table).orElseThrow() + LINK_SUFFIX;
  }

  /** The file that holds the rows: for a link, the source file that it points to. */
  Location resolveDataFile(ListedFile file) {
    return resolveListedPath(file.getRelativePath());
  }

  /** Like {@link #resolveDataFile}, for a location that Hudi's readers open. */
  Location resolveLink(Location listedFile) {
    return listedFile.getRelativePath(basePath).map(this::resolveListedPath).orElse(listedFile);
  }

  private Location resolveListedPath(String path) {
    return isLink(path)
        ? table.resolve(path.substring(0, path.length() - LINK_SUFFIX.length()))
        : basePath.resolve(path);
  }

  RefusedException createColocationException() {
    String problem =
        "A new Hudi target would have the source's directory %s as its base path, where Spark's TRUNCATE TABLE, DROP TABLE ... PURGE and Overwrite mode delete the source."
            .formatted(table);
    return table.isLocal()
        ? new RefusedException(
            problem, "The in-place target was deleted during this run. Restart Isomer.")
        : new RefusedException(
            problem
                + " Hudi reads only files below its base path, and object stores have no links.",
            "Deny Hudi's users the permission to delete there, then pass --"
                + HudiOptions.COLOCATED.name()
                + "; or use the Iceberg or Delta target.");
  }
}
