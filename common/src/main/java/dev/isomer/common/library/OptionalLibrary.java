package dev.isomer.common.library;

import dev.isomer.model.IsomerException;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A jar that is too large to ship, and that the user copies into the {@code plugins} directory. It
 * is opened on first use and stays open, so keep the instance in a static field. Thread-safe.
 */
public final class OptionalLibrary {
  private static final String DIRECTORY_VARIABLE = "ISOMER_PLUGINS_DIR";

  /** Set by the launcher to the directory of the product's jars. */
  private static final String LIB_DIRECTORY_PROPERTY = "isomer.plugin.directory";

  private final String description;
  private final String coordinate;
  private @Nullable ClassLoader classLoader;

  /**
   * Reads no file.
   *
   * @param description the subject of a sentence, such as "DuckDB's JDBC driver"
   * @param coordinate {@code GROUP:ARTIFACT:VERSION}; another installed version is accepted
   */
  public OptionalLibrary(String description, String coordinate) {
    this.description = description;
    this.coordinate = coordinate;
  }

  /**
   * Loads a class from the class path, as for a user of the Java API, or else from the installed
   * jar.
   *
   * @throws IsomerException with the installation command, if the library is missing
   */
  public synchronized Class<?> loadClass(String className) {
    try {
      return Class.forName(
          className, true, classLoader == null ? getClass().getClassLoader() : classLoader);
    } catch (ClassNotFoundException e) {
      if (classLoader != null) {
        classLoader = null;
        throw new IsomerException(
            description + " in " + getDirectory() + " lacks the class " + className + ".",
            "Delete that jar. " + describeInstallation(),
            e);
      }
      classLoader = openJar();
      return loadClass(className);
    }
  }

  private ClassLoader openJar() {
    String pattern = coordinate.split(":", -1)[1] + "-\\d.*\\.jar";
    File[] jars = getDirectory().listFiles((directory, name) -> name.matches(pattern));
    if (jars == null || jars.length == 0) {
      throw new IsomerException(description + " is not installed.", describeInstallation());
    } else if (jars.length > 1) {
      throw new IsomerException(
          description + " is installed in several versions: " + Arrays.toString(jars) + ".",
          "Delete all but one.");
    }
    try {
      return new URLClassLoader(new URL[] {jars[0].toURI().toURL()}, getClass().getClassLoader());
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String describeInstallation() {
    return "Install it with: mvn -N dependency:copy -Dartifact=%s -DoutputDirectory='%s'"
        .formatted(coordinate, getDirectory());
  }

  private static File getDirectory() {
    String configured = System.getenv(DIRECTORY_VARIABLE);
    if (configured != null && !configured.isEmpty()) {
      return new File(configured).getAbsoluteFile();
    }
    File libDirectory = new File(System.getProperty(LIB_DIRECTORY_PROPERTY, "lib"));
    return new File(libDirectory.getAbsoluteFile().getParentFile(), "plugins");
  }
}
