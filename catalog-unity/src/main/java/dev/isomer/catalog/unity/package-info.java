/** Unity Catalog, through its REST API and its Delta API. */
@NullMarked
package dev.isomer.catalog.unity;

import org.jspecify.annotations.NullMarked;
