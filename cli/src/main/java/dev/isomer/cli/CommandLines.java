package dev.isomer.cli;

import java.io.PrintWriter;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.IHelpSectionRenderer;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The parser settings and usage errors that all commands share. */
public final class CommandLines {
  private CommandLines() {}

  /** Applies to the subcommands that {@code commandLine} has at the time. */
  public static CommandLine configure(CommandLine commandLine, PrintWriter out, PrintWriter err) {
    Map<String, IHelpSectionRenderer> sections = new HashMap<>(commandLine.getHelpSectionMap());
    Handlers handlers = new Handlers();
    sections.put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, handlers);
    return commandLine
        .setHelpSectionMap(sections)
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(handlers);
  }

  /** Not lambdas: Java 17 cannot archive an interface of picocli's that a lambda implements. */
  private static final class Handlers implements IHelpSectionRenderer, IParameterExceptionHandler {
    @Override
    public String render(CommandLine.Help help) {
      return GroupedHelp.renderOptions(help);
    }

    @Override
    public int handleParseException(ParameterException usageError, String[] args) {
      return handleUsageError(usageError, args);
    }
  }

  private static int handleUsageError(ParameterException usageError, String[] args) {
    CommandLine command = usageError.getCommandLine();
    PrintWriter err = command.getErr();
    if (args.length == 0) {
      command.usage(err);
      return CommandLine.ExitCode.USAGE;
    }
    err.println("isomer: " + usageError.getMessage());
    UnmatchedArgumentException.printSuggestions(usageError, err);
    err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return CommandLine.ExitCode.USAGE;
  }
}
