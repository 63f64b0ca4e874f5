/** Columns, their types and values, and the rules by which readers find them in files. */
@NullMarked
package dev.isomer.model.schema;

import org.jspecify.annotations.NullMarked;
