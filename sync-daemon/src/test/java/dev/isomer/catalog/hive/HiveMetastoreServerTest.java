package dev.isomer.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.app.Main;
import dev.isomer.fixtures.TestSources;
import dev.isomer.model.Location;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Runs against the servers that {@code .ci/hive-tests} starts. */
@EnabledIfEnvironmentVariable(named = "ISOMER_TEST_HIVE_DIRECTORY", matches = ".+")
class HiveMetastoreServerTest {
  static String resolveKerberosFile(String name) {
    return Path.of(System.getenv("ISOMER_TEST_HIVE_DIRECTORY"), "kerberos", name).toString();
  }

  @BeforeAll
  static void configureKerberos() {
    System.setProperty("java.security.krb5.conf", resolveKerberosFile("krb5.conf"));
  }

  @Nested
  class Version23 extends MetastoreContract {
    Version23() {
      super(9023, /* supportsConditionalAlter= */ true);
    }
  }

  @Nested
  class Version31 extends MetastoreContract {
    Version31() {
      super(9031, /* supportsConditionalAlter= */ false);
    }
  }

  @Nested
  class Version40 extends MetastoreContract {
    Version40() {
      super(9040, /* supportsConditionalAlter= */ true);
    }
  }

  /** This server encrypts its connections, and has no lock tables. */
  @Test
  void registersWithKerberos(@TempDir Path directory) {
    TestSources.DeltaTestSource source =
        new TestSources.DeltaTestSource(Location.of(directory.resolve("orders")));
    String service = "--hive-principal=hive/_HOST@EXAMPLE.COM";
    String client = "--hive-client-principal=isomer@EXAMPLE.COM";
    String keytab = "--hive-keytab=" + resolveKerberosFile("client.keytab");
    for (int commit = 0; commit < 2; commit++) {
      source.appendRow();
      assertThat(runSync(0, source, service, client, keytab))
          .contains("registered as hive:default.orders_iceberg");
    }

    assertThat(runSync(1, source)).contains("needs --hive-principal");
    assertThat(runSync(1, source, service, client)).contains("from the ticket cache failed");
    assertThat(runSync(1, source, "--hive-principal=other/_HOST", client, keytab))
        .contains("Kerberos authentication to the Hive Metastore other/localhost failed");
  }

  private static String runSync(
      int expectedExitCode, TestSources.DeltaTestSource source, String... options) {
    List<String> command = new ArrayList<>(List.of("sync", source.root.toString(), "--to=iceberg"));
    command.addAll(List.of("--hive-uri=thrift://localhost:9088", "--hive-database=default"));
    command.addAll(List.of(options));
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int exitCode = Main.run(command.toArray(String[]::new), writer, writer);
    assertThat(exitCode).as("%s", output).isEqualTo(expectedExitCode);
    return output.toString();
  }
}
