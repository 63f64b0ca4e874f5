/** Access to the SQL databases that hold catalogs. */
@NullMarked
package dev.isomer.common.jdbc;

import org.jspecify.annotations.NullMarked;
