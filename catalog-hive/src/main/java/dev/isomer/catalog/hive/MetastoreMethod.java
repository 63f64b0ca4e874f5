package dev.isomer.catalog.hive;

import static dev.isomer.catalog.hive.MetastoreException.Kind.CONFLICT;
import static dev.isomer.catalog.hive.MetastoreException.Kind.INVALID;
import static dev.isomer.catalog.hive.MetastoreException.Kind.NOT_FOUND;
import static dev.isomer.catalog.hive.MetastoreException.Kind.SERVER_ERROR;

import dev.isomer.catalog.hive.MetastoreException.Kind;
import java.util.List;

/**
 * A method that Hive 2.3, 3.1 and 4.0 all serve.
 *
 * @param exceptions its declared exceptions, in the order of their field ids in the result
 */
record MetastoreMethod(String name, List<Kind> exceptions) {
  static final MetastoreMethod SET_USER = of("set_ugi");
  static final MetastoreMethod GET_DATABASE = of("get_database", NOT_FOUND);
  static final MetastoreMethod GET_TABLE_NAMES = of("get_all_tables");

  /** Hive 4.0.1 has no {@code get_table}. */
  static final MetastoreMethod GET_TABLE = of("get_table_req", SERVER_ERROR, NOT_FOUND);

  static final MetastoreMethod GET_TABLES = of("get_table_objects_by_name_req");
  static final MetastoreMethod CREATE_TABLE = of("create_table", CONFLICT, INVALID);
  static final MetastoreMethod ALTER_TABLE = of("alter_table_with_environment_context", INVALID);
  static final MetastoreMethod DROP_TABLE = of("drop_table", NOT_FOUND);
  static final MetastoreMethod GET_PARTITION_NAMES = of("get_partition_names");
  static final MetastoreMethod GET_PARTITIONS = of("get_partitions_by_names");
  static final MetastoreMethod ADD_PARTITIONS = of("add_partitions_req", INVALID, CONFLICT);
  static final MetastoreMethod ALTER_PARTITIONS =
      of("alter_partitions_with_environment_context", INVALID);
  static final MetastoreMethod DROP_PARTITION = of("drop_partition", NOT_FOUND);
  static final MetastoreMethod LOCK = of("lock");
  static final MetastoreMethod CHECK_LOCK = of("check_lock", SERVER_ERROR, SERVER_ERROR, CONFLICT);
  static final MetastoreMethod SHOW_LOCKS = of("show_locks");
  static final MetastoreMethod UNLOCK = of("unlock", NOT_FOUND);

  static MetastoreMethod of(String name, Kind... exceptions) {
    return new MetastoreMethod(name, List.of(exceptions));
  }

  Kind getExceptionKind(int fieldId) {
    return fieldId <= exceptions.size() ? exceptions.get(fieldId - 1) : SERVER_ERROR;
  }
}
