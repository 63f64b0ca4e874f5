package dev.isomer.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.isomer.app.Main;
import dev.isomer.fixtures.CommandResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs the command line in a JVM that has none of this one's credentials. */
final class IsolatedProcess {
  private IsolatedProcess() {}

  /**
   * The arguments are separated by spaces. {@code home} takes the place of the user's directory.
   */
  static CommandResult runIsomer(Path home, Map<String, String> environment, String arguments)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.home=" + home,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
    command.addAll(List.of((arguments + " --verbose").split(" ", -1)));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().putAll(environment);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new CommandResult(process.waitFor(), output);
  }
}
