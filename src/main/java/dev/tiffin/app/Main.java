package dev.tiffin.app;

import static java.util.Objects.requireNonNullElse;

import dev.tiffin.api.TiffinException;
import dev.tiffin.app.cli.ImportCommand;
import dev.tiffin.config.StartupException;
import dev.tiffin.wire.Problems;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code tiffin} program. It exits with 0 on success, 1 on a failure and 2 on a wrong command line. */
@Command(
        name = "tiffin",
        description = "Tasks on Kafka and customer metadata on DynamoDB.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        subcommands = {
            DevCommand.class,
            ServeCommand.class,
            ImportCommand.class,
            FallbackCommand.class,
        })
public final class Main {

    private Main() {}

    public static void main(String[] arguments) {
        // Under its usual name the file would also configure an application that embeds Tiffin.
        System.getProperties().putIfAbsent("logback.configurationFile", "dev/tiffin/logback.xml");
        System.exit(commandLine().execute(arguments));
    }

    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                // A customer id or a payload may start with '@'.
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((failure, arguments) -> {
                    CommandLine command = failure.getCommandLine();
                    if (arguments.length == 0) {
                        command.usage(command.getErr());
                    } else {
                        command.getErr()
                                .println("tiffin: " + Problems.describe(failure) + " (see '"
                                        + command.getCommandSpec().qualifiedName() + " --help')");
                    }
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof StartupException || failure instanceof TiffinException)) {
                        throw failure;
                    }
                    command.getErr().println("tiffin: " + failure.getMessage());
                    return CommandLine.ExitCode.SOFTWARE;
                });
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "tiffin " + requireNonNullElse(Main.class.getPackage().getImplementationVersion(), "(unpackaged)")
            };
        }
    }
}
