/** Apache Paimon tables as sources. Only {@code LibraryMergeFunction} needs Paimon's library. */
@NullMarked
package dev.isomer.paimon;

import org.jspecify.annotations.NullMarked;
