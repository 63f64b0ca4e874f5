/** Storage on Azure Blob Storage, ADLS Gen2 and OneLake. Loaded only when one is used. */
@NullMarked
package dev.isomer.storage.azure;

import org.jspecify.annotations.NullMarked;
