package dev.isomer.delta.read;

import dev.isomer.common.json.JsonValue;
import dev.isomer.delta.log.ColumnMapping;
import dev.isomer.delta.log.DeltaAction;
import dev.isomer.delta.log.ProtocolAndMetadata;
import dev.isomer.delta.log.Protocols;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.model.RefusedException;
import dev.isomer.model.schema.ColumnResolutionRules;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Converts a protocol and metadata to a table definition, and rejects tables that Isomer cannot
 * read.
 */
final class DeltaDefinitionConverter {
  private static final int MAX_READER_VERSION = 3;

  private DeltaDefinitionConverter() {}

  static void checkReadable(ProtocolAndMetadata protocolAndMetadata, Location root) {
    DeltaAction.Protocol protocol = protocolAndMetadata.protocol();
    List<String> unsupportedFeatures = new ArrayList<>(protocol.readerFeatures());
    unsupportedFeatures.removeAll(Protocols.READER_FEATURES);
    // It affects only which version is the latest; see ExternalCommits.checkCoordinator.
    unsupportedFeatures.removeAll(ExternalCommits.CATALOG_FEATURES);
    String requirement = null;
    if (protocol.readerVersion() > MAX_READER_VERSION) {
      requirement = "reader version " + protocol.readerVersion();
    } else if (!unsupportedFeatures.isEmpty()) {
      requirement = "the reader feature " + String.join(" and ", unsupportedFeatures);
    } else if (!protocolAndMetadata.metadata().provider().equalsIgnoreCase("parquet")) {
      requirement = "data files in " + protocolAndMetadata.metadata().provider() + " format";
    }
    if (requirement != null) {
      throw new RefusedException(
          "The Delta table " + root + " needs " + requirement + ", which Isomer does not support.",
          "Remove it from the table with ALTER TABLE ... DROP FEATURE, or use a newer Isomer.");
    }
  }

  static TableDefinition toTableDefinition(ProtocolAndMetadata protocolAndMetadata, Location root) {
    checkReadable(protocolAndMetadata, root);
    DeltaAction.Metadata metadata = protocolAndMetadata.metadata();
    if (metadata.schema().isEmpty()) {
      throw new RefusedException(
          "The Delta table " + root + " has no columns yet.", "Write to it, then sync again.");
    }
    ColumnMapping mapping = protocolAndMetadata.getColumnMapping();
    Map<String, String> properties = new HashMap<>(metadata.configuration());
    properties.keySet().removeIf(name -> name.regionMatches(true, 0, "delta.", 0, 6));
    try {
      Type.Struct schema = new SchemaReader(mapping).read(JsonValue.parse(metadata.schema()));
      return new TableDefinition(
          schema,
          metadata.partitionColumns().stream()
              .map(name -> getPartitionColumnId(name, schema))
              .toList(),
          new ColumnResolutionRules(mapping.toColumnLookup(), mapping != ColumnMapping.NONE, true),
          Optional.ofNullable(metadata.description()),
          properties);
    } catch (IllegalArgumentException e) {
      throw IsomerException.createCorruptFileException("schema of", root, e);
    }
  }

  private static int getPartitionColumnId(String partitionColumn, Type.Struct schema) {
    for (Field column : schema.children()) {
      if (column.name().equalsIgnoreCase(partitionColumn)) {
        return column.id();
      }
    }
    throw new IllegalArgumentException("it lacks the partition column " + partitionColumn);
  }
}
