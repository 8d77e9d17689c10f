package dev.tiffin;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.tiffin");

    private static final String[] ADAPTERS = Stream.of(
                    "kafka", "http", "bridge", "webhook", "dynamo", "sqlite", "s3", "directory")
            .flatMap(leaf ->
                    Stream.of("task", "metadata", "state").map(feature -> "dev.tiffin." + feature + ".." + leaf))
            .toArray(String[]::new);

    @Test
    void importsPointFromAdapterToFeatureToCoreWithNoCycles() {
        slices().matching("dev.tiffin.(**)").should().beFreeOfCycles().check(MAIN);
        noClasses()
                .that(not(resideInAnyPackage(ADAPTERS)).and(not(resideInAnyPackage("dev.tiffin", "dev.tiffin.app.."))))
                .should()
                .dependOnClassesThat(resideInAnyPackage(ADAPTERS))
                .check(MAIN);
        noClasses()
                .that(resideInAPackage("..core"))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.tiffin..")
                        .and(not(resideInAnyPackage("..core", "dev.tiffin.wire", "dev.tiffin.api"))))
                .check(MAIN);
    }

    @Test
    void tasksAndMetadataNeverImportEachOther() {
        noClasses()
                .that(resideInAPackage("dev.tiffin.task.."))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.tiffin.metadata.."))
                .check(MAIN);
        noClasses()
                .that(resideInAPackage("dev.tiffin.metadata.."))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.tiffin.task.."))
                .check(MAIN);
    }

    @Test
    void coreHasNoFuturesLocksInputOutputOrClockReads() {
        Set<String> clockReads = Set.of("now", "currentTimeMillis", "nanoTime");
        noClasses()
                .that(resideInAPackage("..core"))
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
    void onlyAppAndTheEntryPointSeeEverything() {
        noClasses()
                .that(not(resideInAnyPackage(
                        "dev.tiffin", "dev.tiffin.app..", "dev.tiffin.task..", "dev.tiffin.metadata..")))
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.tiffin.task..", "dev.tiffin.metadata.."))
                .check(MAIN);
        noClasses()
                .that(not(resideInAnyPackage("dev.tiffin", "dev.tiffin.app..")))
                .should()
                .dependOnClassesThat(resideInAnyPackage("dev.tiffin", "dev.tiffin.app.."))
                .check(MAIN);
        noClasses()
                .that(resideInAPackage("dev.tiffin.api"))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.tiffin..").and(not(resideInAPackage("dev.tiffin.api"))))
                .check(MAIN);
    }
}
