package dev.isomer.catalog.hive;

/** The field ids of the structs in Hive's {@code hive_metastore.thrift}. */
final class FieldIds {
  private FieldIds() {}

  static final class Table {
    static final int NAME = 1;
    static final int DATABASE = 2;
    static final int OWNER = 3;
    static final int DESCRIPTOR = 7;
    static final int PARTITION_KEYS = 8;
    static final int PARAMETERS = 9;
    static final int TYPE = 12;

    private Table() {}
  }

  /** {@code StorageDescriptor}. */
  static final class Descriptor {
    static final int COLUMNS = 1;
    static final int LOCATION = 2;
    static final int INPUT_FORMAT = 3;
    static final int OUTPUT_FORMAT = 4;
    static final int SERDE = 7;

    private Descriptor() {}
  }

  /** {@code SerDeInfo}. */
  static final class Serde {
    static final int LIBRARY = 2;
    static final int PARAMETERS = 3;

    private Serde() {}
  }

  /** {@code FieldSchema}. */
  static final class Column {
    static final int NAME = 1;
    static final int TYPE = 2;
    static final int COMMENT = 3;

    private Column() {}
  }

  static final class Partition {
    static final int VALUES = 1;
    static final int DATABASE = 2;
    static final int TABLE = 3;
    static final int DESCRIPTOR = 6;
    static final int PARAMETERS = 7;

    private Partition() {}
  }

  static final class Database {
    static final int LOCATION = 3;

    private Database() {}
  }

  static final class LockRequest {
    static final int COMPONENTS = 1;
    static final int USER = 3;
    static final int HOST = 4;
    static final int AGENT = 5;

    private LockRequest() {}
  }

  /** {@code LockResponse} and {@code ShowLocksResponseElement}, whose ids do not collide. */
  static final class Lock {
    static final int ID = 1;
    static final int RESPONSE_STATE = 2;
    static final int LAST_HEARTBEAT = 8;
    static final int AGENT = 13;

    private Lock() {}
  }
}
