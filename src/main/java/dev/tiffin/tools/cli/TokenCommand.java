package dev.tiffin.tools.cli;

import dev.tiffin.platform.auth.TokenDigest;
import dev.tiffin.platform.auth.TokenEntry;
import dev.tiffin.platform.json.Json;
import dev.tiffin.platform.json.Problems;
import java.io.PrintWriter;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "token",
        description = "Make a token, and print its entry for auth.tokens. It calls no node and keeps nothing.",
        footer = {
            "",
            "Scopes:",
            "  admin, ops:read, namespaces:manage[:NS], queues:manage[:QUEUE],",
            "  metadata:read[:NS], metadata:list[:NS], metadata:write[:NS],",
            "  tasks:submit[:QUEUE], tasks:work[:QUEUE]",
            "",
            "Examples:",
            "  tiffin token oncall --scope admin",
            "  tiffin token checkout --scope tasks:submit:orders,metadata:read:prefs"
        })
public final class TokenCommand implements Runnable {
    private static final SecureRandom RANDOM = new SecureRandom();

    @Parameters(paramLabel = "NAME", description = "Who will hold it, as the log of changes will say.")
    private String name = "";

    @Option(
            names = "--scope",
            paramLabel = "SCOPE",
            required = true,
            split = ",",
            description = "What it allows. Give one or more.")
    private List<String> scopes = new ArrayList<>();

    @Option(names = "--json", description = "Print {token, entry} as one line of JSON.")
    private boolean json;

    @Spec
    private CommandSpec command;

    @Override
    public void run() {
        byte[] secret = new byte[32];
        RANDOM.nextBytes(secret);
        // The prefix lets a scanner find a token that has leaked.
        String token = "tiffin_" + Base64.getUrlEncoder().withoutPadding().encodeToString(secret);
        TokenEntry entry;
        try {
            entry = new TokenEntry(name, TokenDigest.of(token).hex(), scopes);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(command.commandLine(), "the token " + Problems.describe(e), e);
        }
        PrintWriter out = command.commandLine().getOut();
        if (json) {
            out.println(Json.object()
                    .put("token", token)
                    .set("entry", Json.MAPPER.valueToTree(entry))
                    .toString());
        } else {
            out.printf("""
                    The token, which can't be shown again:

                      %s

                    Add its entry to every node's settings, and restart them:

                    auth:
                      tokens:
                        - name: %s
                          sha256: "%s"
                          scopes: %s
                    """, token, entry.name(), entry.sha256(), Json.MAPPER.valueToTree(scopes));
        }
        out.flush();
    }
}
