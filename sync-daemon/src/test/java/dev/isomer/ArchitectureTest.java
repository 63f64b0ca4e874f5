package dev.isomer;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.isomer.spi.Plugin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String TEST_CLASS_DIRECTORY =
      ArchitectureTest.class.getProtectionDomain().getCodeSource().getLocation().getPath();

  private static final JavaClasses MAIN_CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.contains(TEST_CLASS_DIRECTORY))
          .withImportOption(location -> !location.contains("/dev/isomer/testing/"))
          .importPackages("dev.isomer");

  @Test
  void modelDependsOnlyOnJdkAndRoaringBitmap() {
    classes()
        .that()
        .resideInAPackage("dev.isomer.model..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("dev.isomer.model..", "java..", "org.roaringbitmap..", "org.jspecify..")
        .check(MAIN_CLASSES);
  }

  @Test
  void modulesDependOnlyOnLowerLayers() {
    layeredArchitecture()
        .consideringOnlyDependenciesInAnyPackage("dev.isomer..")
        .layer("spi")
        .definedBy("dev.isomer.model..", "dev.isomer.common..", "dev.isomer.spi..")
        .layer("storage")
        .definedBy(
            "dev.isomer.storage..", "dev.isomer.io..", "dev.isomer.cloud..", "dev.isomer.aws..")
        .whereLayer("spi")
        .mayNotAccessAnyLayer()
        .whereLayer("storage")
        .mayOnlyAccessLayers("spi")
        .check(MAIN_CLASSES);
  }

  /** A plugin's packages are that of its {@link Plugin} class and those below it. */
  @Test
  void pluginsAreIsolatedFromEngineAndEachOther() {
    List<String> pluginPackages =
        MAIN_CLASSES.stream()
            .filter(type -> !type.isInterface() && type.isAssignableTo(Plugin.class))
            .map(type -> type.getPackageName() + "..")
            .toList();
    assertThat(pluginPackages).contains("dev.isomer.delta..", "dev.isomer.storage.s3..");
    for (String plugin : pluginPackages) {
      noClasses()
          .that()
          .resideOutsideOfPackage(plugin)
          .should()
          .dependOnClassesThat()
          .resideInAPackage(plugin)
          .check(MAIN_CLASSES);
      classes()
          .that()
          .resideInAPackage(plugin)
          .should()
          .onlyDependOnClassesThat(
              resideOutsideOfPackage("dev.isomer..")
                  .or(
                      resideInAnyPackage(
                          plugin,
                          "dev.isomer.model..",
                          "dev.isomer.common..",
                          "dev.isomer.spi..",
                          "dev.isomer.storage",
                          "dev.isomer.io..",
                          "dev.isomer.cloud..",
                          "dev.isomer.aws..")))
          .check(MAIN_CLASSES);
    }
  }

  @Test
  void enginePackagesUseOnlyLaterOnes() {
    List<String> packages =
        List.of(
            "dev.isomer",
            "dev.isomer.migrate..",
            "dev.isomer.verify..",
            "dev.isomer.sync..",
            "dev.isomer.maintenance..",
            "dev.isomer.registration..",
            "dev.isomer.table..",
            "dev.isomer.plugin..");
    for (int index = 1; index < packages.size(); index++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages.subList(index, packages.size()).toArray(String[]::new))
          .should()
          .dependOnClassesThat()
          .resideInAPackage(packages.get(index - 1))
          .check(MAIN_CLASSES);
    }
  }

  /** Reads the source tree, because a build may put the classes of all modules in one directory. */
  @Test
  void noPackageIsSplitAcrossModules() throws IOException {
    List<Path> modules;
    try (Stream<Path> directories = Files.list(Path.of(".."))) {
      modules = directories.toList();
    }
    assertThat(MAIN_CLASSES.stream().map(JavaClass::getPackageName).distinct())
        .allSatisfy(
            name ->
                assertThat(modules)
                    .filteredOn(module -> containsPackage(module, name))
                    .as("modules of %s", name)
                    .hasSize(1));
  }

  private static boolean containsPackage(Path module, String name) {
    String[] sources =
        module
            .resolve("src/main/java/" + name.replace('.', '/'))
            .toFile()
            .list((directory, file) -> file.endsWith(".java"));
    return sources != null && sources.length > 0;
  }

  @Test
  void spiUsesNoLibraryButRoaringBitmap() {
    classes()
        .that()
        .resideInAPackage("dev.isomer.spi..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.isomer.spi..",
            "dev.isomer.model..",
            "dev.isomer.common..",
            "java..",
            "org.roaringbitmap..",
            "org.jspecify..")
        .check(MAIN_CLASSES);
  }

  /** Ignore patterns and searches skip a directory with this name as Maven's output. */
  @Test
  void noPackageIsNamedTarget() {
    noClasses().should().resideInAPackage("..target..").check(MAIN_CLASSES);
  }

  @Test
  void noClassDependsOnSparkOrHadoopFileSystem() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "org.apache.hadoop.fs..")
        .check(MAIN_CLASSES);
  }

  @Test
  void noClassDependsOnCli() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.isomer.cli", "dev.isomer.app")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.isomer.cli", "dev.isomer.app", "picocli")
        .check(MAIN_CLASSES);
  }
}
