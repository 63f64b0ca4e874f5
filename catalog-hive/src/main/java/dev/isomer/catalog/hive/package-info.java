/** The Hive Metastore, through its Thrift interface. */
@NullMarked
package dev.isomer.catalog.hive;

import org.jspecify.annotations.NullMarked;
