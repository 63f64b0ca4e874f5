package dev.isomer.paimon;

import dev.isomer.model.Location;
import dev.isomer.model.file.BinaryRecordReader;
import dev.isomer.model.file.BinaryRecordWriter;
import dev.isomer.model.io.Storage;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.avro.generic.GenericRecord;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * A data file as a manifest describes it.
 *
 * @param externalPath empty if the file is in its bucket's directory
 * @param mayHaveRetractions whether rows may have the kind DELETE or UPDATE_BEFORE
 */
record DataFile(
    String name,
    String externalPath,
    long sizeInBytes,
    long rowCount,
    int level,
    long schemaId,
    boolean mayHaveRetractions,
    ByteBuffer minKey,
    ByteBuffer maxKey,
    Optional<DeletionVector> vector) {

  static DataFile fromEntry(GenericRecord entry) {
    GenericRecord file = (GenericRecord) entry.get("_FILE");
    return new DataFile(
        file.get("_FILE_NAME").toString(),
        ManifestReader.getOptionalField(file, "_EXTERNAL_PATH").map(Object::toString).orElse(""),
        (Long) file.get("_FILE_SIZE"),
        (Long) file.get("_ROW_COUNT"),
        (Integer) file.get("_LEVEL"),
        (Long) file.get("_SCHEMA_ID"),
        !ManifestReader.getOptionalField(file, "_DELETE_ROW_COUNT").equals(Optional.of(0L)),
        (ByteBuffer) file.get("_MIN_KEY"),
        (ByteBuffer) file.get("_MAX_KEY"),
        Optional.empty());
  }

  static DataFile read(BinaryRecordReader in) {
    return new DataFile(
        in.readString(),
        in.readString(),
        in.readVarLong(),
        in.readVarLong(),
        in.readVarInt(),
        in.readVarLong(),
        in.readBoolean(),
        ByteBuffer.wrap(in.readBytes()),
        ByteBuffer.wrap(in.readBytes()),
        in.readBoolean() ? Optional.of(DeletionVector.read(in)) : Optional.empty());
  }

  BinaryRecordWriter write(BinaryRecordWriter out) {
    out.writeString(name)
        .writeString(externalPath)
        .writeVarLong(sizeInBytes)
        .writeVarLong(rowCount)
        .writeVarLong(level)
        .writeVarLong(schemaId)
        .writeBoolean(mayHaveRetractions)
        .writeBytes(BinaryRows.toBytes(minKey))
        .writeBytes(BinaryRows.toBytes(maxKey))
        .writeBoolean(vector.isPresent());
    return vector.map(present -> present.write(out)).orElse(out);
  }

  DataFile withVector(Optional<DeletionVector> newVector) {
    return new DataFile(
        name,
        externalPath,
        sizeInBytes,
        rowCount,
        level,
        schemaId,
        mayHaveRetractions,
        minKey,
        maxKey,
        newVector);
  }

  Location resolveLocation(Location bucketDirectory) {
    return externalPath.isEmpty() ? bucketDirectory.resolve(name) : Location.of(externalPath);
  }

  Roaring64NavigableMap loadDeletedPositions(Storage storage) {
    return vector.map(present -> present.load(storage)).orElseGet(Roaring64NavigableMap::new);
  }
}
