package dev.isomer.app;

import dev.isomer.Isomer;
import dev.isomer.sync.TableResult;
import dev.isomer.sync.TargetResult;
import dev.isomer.table.Options;
import dev.isomer.table.Progress;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the common commands on a temporary copy of the example table. The launcher stores the loaded
 * classes in a class-data sharing archive, which speeds up later starts.
 */
final class CdsTrainingRun {
  private CdsTrainingRun() {}

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    RuntimeWarmup.startThread();
    Path example = Path.of(args[0]);
    Path tempDirectory = Files.createTempDirectory("isomer-cds-training");
    try {
      TableResult inspection;
      try (Isomer isomer = Isomer.create()) {
        inspection = isomer.inspect(example.toString(), Options.defaults(), Progress.NONE);
      }
      String sourceFormat = inspection.source().orElseThrow().format();
      String targetFormats =
          inspection.targets().stream().map(TargetResult::format).collect(Collectors.joining(","));
      Path table = tempDirectory.resolve("table");
      List<Path> commits = new ArrayList<>();
      for (Path file : listRecursively(example)) {
        if (file.toString().endsWith(".json")) {
          commits.add(file);
        } else {
          Files.copy(file, table.resolve(example.relativize(file)));
        }
      }
      for (Path commit : commits) {
        Files.copy(commit, table.resolve(example.relativize(commit)));
        runCommand("sync", table.toString(), "--to", targetFormats);
      }
      runCommand("sync", table.toString(), "--to", targetFormats, "--json");
      runCommand("inspect", table.toString());
      runCommand("verify", table.toString(), "--rows");
      runPlainDirectoryCommands(
          example, tempDirectory.resolve("plain"), sourceFormat, targetFormats);
      runCommand("--help");
      runCommand("sync", "--help");
      S3TrainingRun.run();
      loadParquetFormatClasses();
    } finally {
      List<Path> files = new ArrayList<>(listRecursively(tempDirectory));
      Collections.reverse(files);
      for (Path file : files) {
        Files.delete(file);
      }
    }
  }

  /**
   * Commits to a target in {@code exampleFormat} until a checkpoint has been written, searched and
   * read.
   */
  private static void runPlainDirectoryCommands(
      Path example, Path directory, String exampleFormat, String otherFormats) throws IOException {
    Path dataFile =
        listRecursively(example).stream()
            .filter(file -> file.toString().endsWith(".parquet"))
            .findFirst()
            .orElseThrow();
    Files.createDirectory(directory);
    for (int commit = 0; commit < 12; commit++) {
      Files.copy(dataFile, directory.resolve(commit + ".parquet"));
      Files.deleteIfExists(directory.resolve((commit - 1) + ".parquet"));
      runCommand(
          "sync",
          directory.toString(),
          "--to",
          commit < 3 ? exampleFormat + "," + otherFormats : exampleFormat);
    }
    runCommand("verify", directory.toString());
  }

  /**
   * Which of these a run needs depends on its column types, and one class that is not in the
   * archive makes the JVM open most jars.
   */
  private static void loadParquetFormatClasses() throws IOException, ClassNotFoundException {
    Path libraries = Path.of(System.getProperty("isomer.plugin.directory"));
    try (DirectoryStream<Path> jars =
            Files.newDirectoryStream(libraries, "parquet-format-structures*.jar");
        JarFile jar = new JarFile(jars.iterator().next().toFile())) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches("org/.*\\.class")) {
          Class.forName(
              entry.getName().replace(".class", "").replace('/', '.'),
              false,
              CdsTrainingRun.class.getClassLoader());
        }
      }
    }
  }

  private static List<Path> listRecursively(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.sorted().toList();
    }
  }

  private static void runCommand(String... args) {
    PrintWriter nullWriter = new PrintWriter(Writer.nullWriter());
    Main.run(args, nullWriter, nullWriter);
  }
}
