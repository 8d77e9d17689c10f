package dev.tiffin;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.tiffin.platform.kafka.ConsumerLoop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.tiffin");

    private static final DescribedPredicate<JavaClass> OURS = resideInAPackage("dev.tiffin..");

    private static final DescribedPredicate<JavaClass> PURE = in(
            "tasks.model tasks.caps tasks.checkpoint tasks.scheduler tasks.lending tasks.delay documents.model imports.model schema.."
                    + " platform.coordination.rate");

    private static final DescribedPredicate<JavaClass> ADAPTERS =
            in("tasks.http tasks.bridge tasks.webhook tasks.kafka tasks.links tasks.relay imports.http"
                    + " documents.http documents.bridge documents.kafka documents.dynamo documents.sqlite");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.tiffin.(**)").should().beFreeOfCycles().check(MAIN);
    }

    /** So tasks and documents never import each other: a change starts a task through the public API. */
    @ParameterizedTest
    @CsvSource({
        "api,         api",
        "platform..,  api platform..",
        "client..,    api platform.. client..",
        "schema..,    api platform.. schema..",
        "tasks..,     api platform.. tasks..",
        "documents.., api platform.. schema.. documents..",
        "imports..,   api platform.. schema.. documents.. imports..",
        "server,      api platform.. schema.. documents.. imports.. tasks.. server"
    })
    void eachPartImportsOnlyThoseBelowIt(String part, String allowed) {
        noClasses()
                .that(in(part))
                .should()
                .dependOnClassesThat(OURS.and(not(in(allowed))))
                .check(MAIN);
    }

    @Test
    void noFeatureImportsAnAdapter() {
        noClasses()
                .that(not(ADAPTERS).and(not(in("server tools.."))))
                .should()
                .dependOnClassesThat(ADAPTERS)
                .check(MAIN);
    }

    @Test
    void purePackagesImportOnlyEachOtherAndTheConventions() {
        noClasses()
                .that(PURE)
                .should()
                .dependOnClassesThat(OURS.and(not(PURE)).and(not(in("api platform.json platform.input"))))
                .check(MAIN);
    }

    @Test
    void purePackagesHaveNoFuturesLocksInputOutputOrClockReads() {
        Set<String> clockReads = Set.of("now", "currentTimeMillis", "nanoTime");
        noClasses()
                .that(PURE)
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                        "io.vertx..",
                        "java.util.concurrent..",
                        "java.nio.file..",
                        "java.net..",
                        "java.sql..",
                        "org.apache.kafka..",
                        "software.amazon..",
                        "org.slf4j.."))
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Clock.class, Thread.class)
                .orShould()
                .callMethodWhere(DescribedPredicate.describe(
                        "it reads a clock",
                        call -> clockReads.contains(call.getName())
                                && call.getTargetOwner().getPackageName().startsWith("java.")))
                .check(MAIN);
    }

    @Test
    void noTwoSourceFilesHaveOneName() throws IOException {
        assertThat(sourceFileNames()).doesNotHaveDuplicates();
    }

    @Test
    void everyConsumerRunsInTheSharedLoop() {
        noClasses()
                .that()
                .areNotAssignableTo(ConsumerLoop.class)
                .should()
                .callMethod(Consumer.class, "poll", Duration.class)
                .check(MAIN);
    }

    @Test
    void onlyThePlatformHasKafkasProducerAndAdminClient() {
        noClasses()
                .that(not(in("platform.kafka")))
                .should()
                .dependOnClassesThat(assignableTo(Producer.class).or(assignableTo(Admin.class)))
                .check(MAIN);
    }

    @Test
    void theArchitecturePageNamesOnlyClassesThatExist() throws IOException {
        Stream<String> named = Pattern.compile("`([A-Z][a-z]\\w+)`")
                .matcher(Files.readString(Path.of("docs/architecture.md")))
                .results()
                .map(match -> match.group(1) + ".java");
        assertThat(named).isNotEmpty().isSubsetOf(sourceFileNames());
    }

    private static List<String> sourceFileNames() throws IOException {
        List<String> names = new ArrayList<>();
        for (String root : List.of("src/main/java", "src/test/java", "perf/src", "clients/java/client/src")) {
            try (Stream<Path> files = Files.walk(Path.of(root))) {
                files.map(file -> file.getFileName().toString())
                        .filter(name -> name.endsWith(".java") && !name.equals("package-info.java"))
                        .forEach(names::add);
            }
        }
        return names;
    }

    private static DescribedPredicate<JavaClass> in(String packages) {
        return resideInAnyPackage(
                Stream.of(packages.split(" ")).map(name -> "dev.tiffin." + name).toArray(String[]::new));
    }
}
