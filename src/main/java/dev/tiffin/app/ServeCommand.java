package dev.tiffin.app;

import dev.tiffin.api.HandlerModule;
import dev.tiffin.config.Config;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Run one node of a fleet, on the configured Kafka and store.",
        footer = {"", "Example:", "  tiffin serve --config conf/tiffin.yaml --handlers orders.jar"})
final class ServeCommand implements Callable<Integer> {

    @Option(
            names = "--roles",
            split = ",",
            paramLabel = "ROLE",
            description = "Any of api and worker (the default is both), or fallback alone.")
    private List<Role> roles = new ArrayList<>();

    @Mixin
    private NodeOptions options;

    @Override
    public Integer call() throws InterruptedException {
        Config config = options.config();
        List<HandlerModule> modules = options.modules();
        Set<Role> chosen = roles.isEmpty() ? EnumSet.of(Role.API, Role.WORKER) : EnumSet.copyOf(roles);
        Foreground process = new Foreground();
        process.run(() -> {
            Node node = process.start(config, chosen, modules);
            System.out.println("Tiffin is ready at " + node.url());
        });
        return 0;
    }
}
