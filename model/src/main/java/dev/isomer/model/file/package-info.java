/** What is known about one data file: its identity, partition, statistics and deleted rows. */
@NullMarked
package dev.isomer.model.file;

import org.jspecify.annotations.NullMarked;
