/** The files of a Hudi table that are simple enough to handle without loading Hudi's library. */
@NullMarked
package dev.isomer.hudi.table;

import org.jspecify.annotations.NullMarked;
