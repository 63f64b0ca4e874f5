package dev.isomer.sync;

import dev.isomer.model.ErrorCode;
import dev.isomer.model.IsomerException;
import dev.isomer.model.Location;
import dev.isomer.spi.format.TableTarget;

/** Tells the user of a table whose directory cannot be written where else its target can go. */
final class RelocationHint {
  private RelocationHint() {}

  /** Extends the error of a target in {@code sourceRoot} if access to a file there was denied. */
  static TargetResult addIfDenied(TargetResult result, TableTarget target, Location sourceRoot) {
    IsomerException error = result.error().orElse(null);
    Location location = target.getLocation();
    if (error == null
        || error.getCode() != ErrorCode.ACCESS_DENIED
        || !error.getProblem().contains(sourceRoot.toString())
        || !(location.equals(sourceRoot) || location.getRelativePath(sourceRoot).isPresent())) {
      return result;
    }
    String hint =
        target
            .getRelocationFlags()
            .map(flags -> "give " + flags + ".")
            .orElse("choose another format: --output cannot move this target.");
    return result.withError(
        new IsomerException(
            error.getProblem(),
            error.getRemedy() + " If the table's directory must stay read-only, " + hint,
            error));
  }
}
