package dev.isomer.spi.format;

import dev.isomer.model.Location;

/**
 * One version of a table, for a read-only catalog to return to its clients.
 *
 * @param file the metadata file that holds this version
 * @param json the file's content, with the changes that keep clients from writing to a source
 */
public record ExportedMetadata(Location file, String json) {}
