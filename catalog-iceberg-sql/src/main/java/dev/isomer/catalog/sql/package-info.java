/** Iceberg's SQL catalog, which Java calls JdbcCatalog and PyIceberg calls SqlCatalog. */
@NullMarked
package dev.isomer.catalog.sql;

import org.jspecify.annotations.NullMarked;
