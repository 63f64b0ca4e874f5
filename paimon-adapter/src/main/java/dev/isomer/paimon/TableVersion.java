package dev.isomer.paimon;

import dev.isomer.model.commit.SourcePosition;

/** A snapshot with the schema that it is read with. A schema change creates no snapshot. */
record TableVersion(String tableId, Snapshot snapshot, TableSchema schema) {
  /** A rollback frees snapshot and schema ids for reuse, so the token identifies their content. */
  SourcePosition toPosition() {
    return new SourcePosition(
        tableId,
        Long.toString(snapshot.id()),
        schema.id()
            + ":"
            + TableSchema.computeHash(schema.json() + String.join(",", snapshot.manifestLists())));
  }

  static long parseSchemaId(SourcePosition position) {
    return Long.parseLong(position.resumeToken().split(":", -1)[0]);
  }
}
