import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * Runs the Hive Metastore on the class path, on Derby in memory, in the working directory. It
 * listens on every interface, so it needs a network namespace.
 *
 * <p>Arguments: PORT SETUP. SETUP is {@code 2.3} or {@code 3.1}; the Derby schema script of 4.0; or
 * {@code kerberos}, for 3.1 with a KDC and without lock tables. Reflection is used because the
 * classes differ between versions.
 */
public class MetastoreServer {
  private static final String PACKAGE = "org.apache.hadoop.hive.metastore.";
  private static final String DATABASE_URL = "jdbc:derby:memory:metastore;create=true";

  public static void main(String[] arguments) throws Exception {
    String setup = arguments[1];
    boolean hasSchemaScript = setup.endsWith(".sql");
    System.getProperties()
        .putAll(
            Map.of(
                "javax.jdo.option.ConnectionURL",
                DATABASE_URL,
                "datanucleus.schema.autoCreateAll",
                String.valueOf(!hasSchemaScript),
                "datanucleus.connectionPoolingType",
                "HikariCP",
                "hive.metastore.schema.verification",
                "false",
                "hive.metastore.warehouse.dir",
                new File("warehouse").getAbsolutePath(),
                "metastore.expression.proxy",
                PACKAGE + "DefaultPartitionExpressionProxy",
                "metastore.task.threads.always",
                PACKAGE + "events.EventCleanerTask",
                "metastore.task.threads.remote",
                PACKAGE + "events.EventCleanerTask"));
    switch (setup) {
      case "2.3" -> {
        Class<?> hiveConf = Class.forName("org.apache.hadoop.hive.conf.HiveConf");
        createLockTables(hiveConf, hiveConf.getConstructor().newInstance());
      }
      case "3.1" ->
          createLockTables(
              Configuration.class,
              Class.forName(PACKAGE + "conf.MetastoreConf")
                  .getMethod("newMetastoreConf")
                  .invoke(null));
      case "kerberos" -> startKdc();
      default -> runScript(Path.of(setup));
    }
    Class.forName(PACKAGE + "HiveMetaStore")
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[] {"-p", arguments[0]});
  }

  private static void createLockTables(Class<?> confType, Object conf) throws Exception {
    Class.forName(PACKAGE + "txn.TxnDbUtil").getMethod("prepDb", confType).invoke(null, conf);
  }

  private static void runScript(Path script) throws Exception {
    // Derby cannot compare CLOB values, as a conditional alter does, such as each commit of Trino.
    String statements =
        Files.readString(script)
            .replaceAll("--.*", "")
            .replaceAll("(\"TABLE_PARAMS\" .*)CLOB", "$1VARCHAR(32672)");
    try (Connection connection = DriverManager.getConnection(DATABASE_URL, "APP", "mine")) {
      for (String statement : statements.split(";")) {
        if (!statement.isBlank()) {
          connection.createStatement().execute(statement);
        }
      }
    }
  }

  /** Writes krb5.conf, client.keytab, and stale.keytab, whose keys the KDC no longer has. */
  private static void startKdc() throws Exception {
    Class<?> type = Class.forName("org.apache.kerby.kerberos.kerb.server.SimpleKdcServer");
    Object kdc = type.getConstructor().newInstance();
    type.getMethod("setWorkDir", File.class).invoke(kdc, new File("").getAbsoluteFile());
    type.getMethod("setKdcHost", String.class).invoke(kdc, "127.0.0.1");
    type.getMethod("setAllowUdp", boolean.class).invoke(kdc, false);
    type.getMethod("init").invoke(kdc);
    type.getMethod("start").invoke(kdc);
    var exportPrincipals = type.getMethod("createAndExportPrincipals", File.class, String[].class);
    exportPrincipals.invoke(kdc, new File("stale.keytab"), new String[] {"isomer"});
    type.getMethod("deletePrincipal", String.class).invoke(kdc, "isomer");
    exportPrincipals.invoke(kdc, new File("client.keytab"), new String[] {"isomer"});
    exportPrincipals.invoke(kdc, new File("server.keytab"), new String[] {"hive/localhost"});
    Files.writeString(
        Path.of("core-site.xml"),
        """
        <configuration>
          <property><name>hadoop.security.authentication</name><value>kerberos</value></property>
          <property><name>hadoop.rpc.protection</name><value>privacy</value></property>
        </configuration>
        """);
    System.setProperty("metastore.sasl.enabled", "true");
    System.setProperty("metastore.kerberos.principal", "hive/localhost@EXAMPLE.COM");
    System.setProperty(
        "metastore.kerberos.keytab.file", new File("server.keytab").getAbsolutePath());
  }
}
