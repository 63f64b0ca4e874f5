package dev.isomer.catalog.hive;

import dev.isomer.catalog.hive.MetastoreException.Kind;
import dev.isomer.model.IsomerException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;

/** One Thrift connection to a metastore. Not thread-safe. */
final class MetastoreConnection implements AutoCloseable {
  /** The field id of a method's return value in its result; exceptions have the following ids. */
  static final int RETURN_VALUE = 0;

  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;
  private static final int READ_TIMEOUT_MILLIS = 60_000;

  private final TBinaryProtocol protocol;
  private int sequenceId;

  private MetastoreConnection(TTransport transport) {
    // Strict reads reject another protocol at its first bytes.
    this.protocol = new TBinaryProtocol(transport, /* strictRead= */ true, /* strictWrite= */ true);
  }

  static MetastoreConnection open(URI uri, Optional<KerberosLogin> login) throws TException {
    TSocket socket =
        new TSocket(
            new TConfiguration(),
            uri.getHost(),
            uri.getPort(),
            READ_TIMEOUT_MILLIS,
            CONNECT_TIMEOUT_MILLIS);
    try {
      socket.open();
      if (login.isPresent()) {
        return new MetastoreConnection(login.get().openTransport(socket, uri.getHost()));
      }
      MetastoreConnection connection = new MetastoreConnection(socket);
      // As Hive's client does. Without it, the metastore would access files as its own user.
      connection.call(
          MetastoreMethod.SET_USER,
          ThriftStruct.of(getUserName(), ThriftStruct.toStringList(List.of())));
      return connection;
    } catch (TException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /** Returns the user that Hadoop's clients report without Kerberos. */
  static String getUserName() {
    return Objects.requireNonNullElse(
        System.getenv("HADOOP_USER_NAME"), System.getProperty("user.name"));
  }

  /**
   * Returns the method's result struct.
   *
   * @throws MetastoreException if the metastore rejects the call; the connection remains usable
   */
  ThriftStruct call(MetastoreMethod method, ThriftStruct arguments) throws TException {
    protocol.writeMessageBegin(new TMessage(method.name(), TMessageType.CALL, ++sequenceId));
    ThriftCodec.writeStruct(protocol, arguments);
    protocol.getTransport().flush();
    if (protocol.readMessageBegin().type == TMessageType.EXCEPTION) {
      throw new MetastoreException(
          Kind.SERVER_ERROR,
          IsomerException.describeFailure(TApplicationException.readFrom(protocol)));
    }
    ThriftStruct result = ThriftCodec.readStruct(protocol);
    for (Map.Entry<Integer, Object> field : result.fields().entrySet()) {
      if (field.getKey() != RETURN_VALUE && field.getValue() instanceof ThriftStruct exception) {
        throw new MetastoreException(
            method.getExceptionKind(field.getKey()), exception.getString(1));
      }
    }
    return result;
  }

  @Override
  public void close() {
    protocol.getTransport().close();
  }
}
