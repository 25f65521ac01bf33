package dev.waybill;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.stereotype.Component;

/** Holds the arrows between the packages. */
class ArchitectureTest {

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.waybill");

    /** The ground, the core, the options, the views, the doors and the assembly. */
    private static final List<String> ROWS = List.of(
            "message config redis topology rabbit",
            "outbox inbox deadletter",
            "order missing database webhook",
            "tracking operations",
            "client http listener",
            "boot test example");

    @Test
    void aPackageUsesOnlyItsOwnRowAndThoseBefore() {
        for (int row = 0; row < ROWS.size(); row++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packagesOf(ROWS.subList(row, row + 1)))
                    .should()
                    .dependOnClassesThat(resideInAPackage("dev.waybill..")
                            .and(resideOutsideOfPackages(packagesOf(ROWS.subList(0, row + 1)))))
                    .check(PRODUCT);
        }
    }

    @Test
    void everyClassIsInOneOfThemAndTheyHaveNoCycles() {
        classes()
                .should()
                .resideInAnyPackage(packagesOf(ROWS))
                .andShould()
                .resideOutsideOfPackage("..internal..")
                .check(PRODUCT);
        slices().matching("dev.waybill.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void aReaderCanSkipAnyOptionAndTheDemoUsesOnlySpring() {
        for (String alone : "order missing database webhook".split(" ", -1)) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packagesOf(ROWS.subList(2, 3)))
                    .and()
                    .resideOutsideOfPackage("dev.waybill." + alone)
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("dev.waybill." + alone)
                    .check(PRODUCT);
        }
        noClasses()
                .that()
                .resideInAPackage("dev.waybill.example")
                .should()
                .dependOnClassesThat(
                        resideInAPackage("dev.waybill..").and(resideOutsideOfPackages("dev.waybill.example")))
                .check(PRODUCT);
    }

    @Test
    void onlyTheServiceFindsComponentsByAScan() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.waybill.http..", "dev.waybill.boot", "dev.waybill.example")
                .should()
                .beMetaAnnotatedWith(Component.class)
                .check(PRODUCT);
    }

    @Test
    void oneClassSendsEveryAckAndNack() {
        noClasses()
                .that()
                .doNotHaveSimpleName("Acknowledger")
                // The demo's channel only records what it says.
                .and()
                .resideOutsideOfPackage("dev.waybill.example")
                .should()
                .callMethodWhere(target(nameMatching("basic(Ack|Nack|Reject)")))
                .check(PRODUCT);
    }

    @Test
    void onePackageSpeaksToRedis() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.waybill.redis")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.lettuce..", "org.springframework.data.redis..")
                .check(PRODUCT);
    }

    private static String[] packagesOf(List<String> rows) {
        return rows.stream()
                .flatMap(row -> Stream.of(row.split(" ")))
                .map(name -> "dev.waybill." + name + "..")
                .toArray(String[]::new);
    }
}
