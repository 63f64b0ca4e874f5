package dev.isomer.model;

/** Storage confirmed that a file does not exist. Never thrown for a denied request. */
public final class MissingFileException extends IsomerException {
  private final transient Location file;

  public MissingFileException(Location file) {
    this(
        file,
        "The file " + file + " is missing.",
        "Restore it from a backup, or repair the table with the engine that wrote it.");
  }

  /** For metadata that a catalog database no longer has; {@code file} stands for it. */
  public MissingFileException(Location file, String problem, String remedy) {
    super(ErrorCode.FILE_MISSING, problem, remedy);
    this.file = file;
  }

  public Location getFile() {
    return file;
  }
}
