/** DuckLake tables as sources, read with plain SQL from their catalog database. */
@NullMarked
package dev.isomer.ducklake;

import org.jspecify.annotations.NullMarked;
