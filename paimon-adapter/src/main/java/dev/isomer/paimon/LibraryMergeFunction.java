package dev.isomer.paimon;

import static dev.isomer.paimon.PaimonLibrary.findOperation;
import static dev.isomer.paimon.PaimonLibrary.loadClass;

import dev.isomer.model.IsomerException;
import dev.isomer.model.schema.Type;
import dev.isomer.paimon.PaimonLibrary.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Paimon's own merge function for a partial-update or aggregation table. It receives records that
 * Isomer has read, so the library accesses no storage. Not thread-safe.
 */
final class LibraryMergeFunction {
  private static final String MERGE_FUNCTION = "mergetree.compact.MergeFunction";

  private final Operation reset = findOperation(MERGE_FUNCTION, "reset");
  private final Operation add = findOperation(MERGE_FUNCTION, "add", loadClass("KeyValue"));
  private final Operation getResult = findOperation(MERGE_FUNCTION, "getResult");
  private final Operation createKeyValue = findOperation("KeyValue", "new");
  private final Operation setContent =
      findOperation(
          "KeyValue",
          "replace",
          loadClass("data.InternalRow"),
          long.class,
          loadClass("types.RowKind"),
          loadClass("data.InternalRow"));
  private final Operation setLevel = findOperation("KeyValue", "setLevel", int.class);
  private final Operation isAddition = findOperation("KeyValue", "isAdd");
  private final Operation getRow = findOperation("KeyValue", "value");
  private final Operation getRowKind = findOperation("types.RowKind", "fromByteValue", byte.class);
  private final LibraryValues values = new LibraryValues();
  private final Section section;
  private final Type keyType;
  private final Type valueType;
  private final Object libraryValueType;
  private final Object function;

  LibraryMergeFunction(TableSchema schema, Section section) {
    this.section = section;
    this.keyType = new Type.Struct(schema.keyColumns());
    this.valueType = schema.definition().schema();
    // Paimon discovers aggregate functions through the context class loader.
    Thread thread = Thread.currentThread();
    ClassLoader previousLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(loadClass("KeyValue").getClassLoader());
    try {
      Object librarySchema =
          findOperation("schema.TableSchema", "fromJson", String.class)
              .invokeNonNull(schema.json());
      this.libraryValueType =
          findOperation("schema.TableSchema", "logicalRowType").invokeNonNull(librarySchema);
      Object factory =
          findOperation(
                  "table.PrimaryKeyTableUtils",
                  "createMergeFunctionFactory",
                  loadClass("schema.TableSchema"))
              .invokeNonNull(librarySchema);
      this.function =
          findOperation("mergetree.compact.MergeFunctionFactory", "create").invokeNonNull(factory);
    } catch (RuntimeException e) {
      throw createException(section, e);
    } finally {
      thread.setContextClassLoader(previousLoader);
    }
  }

  /** Returns null if the key is deleted. */
  @Nullable List<@Nullable Object> mergeRecords(List<KeyGroupCursor.KeyValue> group) {
    try {
      reset.invoke(function);
      for (KeyGroupCursor.KeyValue stored : group) {
        Object keyValue =
            setContent.invoke(
                createKeyValue.invoke(),
                values.toLibraryValue(stored.key(), keyType),
                stored.sequenceNumber(),
                getRowKind.invoke((byte) stored.kind()),
                values.toLibraryValue(stored.values(), valueType));
        add.invoke(
            function, setLevel.invoke(keyValue, section.files().get(stored.fileIndex()).level()));
      }
      Object result = getResult.invoke(function);
      return result != null && (Boolean) isAddition.invokeNonNull(result)
          ? values.fromLibraryRow(getRow.invokeNonNull(result), valueType, libraryValueType)
          : null;
    } catch (RuntimeException e) {
      throw createException(section, e);
    }
  }

  private static IsomerException createException(Section section, RuntimeException cause) {
    return IsomerException.findInCauseChain(cause)
        .orElseGet(
            () ->
                new IsomerException(
                    "Paimon's merge function fails on the files in %s: %s"
                        .formatted(section.directory(), IsomerException.describeFailure(cause)),
                    "Check that Paimon can read the table, and run a full compaction with it.",
                    cause));
  }
}
