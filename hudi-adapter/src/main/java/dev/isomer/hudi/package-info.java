/** Apache Hudi as a table format. */
@NullMarked
package dev.isomer.hudi;

import org.jspecify.annotations.NullMarked;
