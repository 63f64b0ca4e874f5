/**
 * The table metadata file. It is read and written with Jackson's streaming API, because starting
 * iceberg-core's parser takes longer than the rest of a small sync; tests check the two agree.
 */
@NullMarked
package dev.isomer.iceberg.metadata;

import org.jspecify.annotations.NullMarked;
