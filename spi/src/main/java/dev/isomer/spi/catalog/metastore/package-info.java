/** The logic that the catalogs with Hive's data model share: Glue and the Hive Metastore. */
@NullMarked
package dev.isomer.spi.catalog.metastore;

import org.jspecify.annotations.NullMarked;
