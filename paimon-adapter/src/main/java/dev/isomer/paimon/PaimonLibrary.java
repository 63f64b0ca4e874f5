package dev.isomer.paimon;

import static java.util.Objects.requireNonNull;

import dev.isomer.common.library.OptionalLibrary;
import dev.isomer.model.IsomerException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Calls Paimon's library by reflection, since it is optional and has its own class loader. */
final class PaimonLibrary {
  private static final OptionalLibrary LIBRARY =
      new OptionalLibrary(
          "Paimon's library, which merges the rows of partial-update and aggregation tables,",
          "org.apache.paimon:paimon-bundle:2.1.0");

  /** A public method or constructor. The first argument of an instance method is the receiver. */
  record Operation(MethodHandle handle) {
    @Nullable Object invoke(@Nullable Object... arguments) {
      try {
        return (Object) handle.invokeExact(arguments);
      } catch (RuntimeException | Error e) {
        throw e;
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
    }

    Object invokeNonNull(@Nullable Object... arguments) {
      return requireNonNull(invoke(arguments));
    }
  }

  private PaimonLibrary() {}

  /** {@code className} is relative to the package {@code org.apache.paimon}. */
  static Class<?> loadClass(String className) {
    return LIBRARY.loadClass("org.apache.paimon." + className);
  }

  /** Finds a constructor if {@code methodName} is {@code new}. */
  static Operation findOperation(String className, String methodName, Class<?>... parameterTypes) {
    Class<?> type = loadClass(className);
    try {
      MethodHandle handle =
          methodName.equals("new")
              ? MethodHandles.publicLookup()
                  .unreflectConstructor(type.getConstructor(parameterTypes))
              : MethodHandles.publicLookup().unreflect(type.getMethod(methodName, parameterTypes));
      return new Operation(
          handle
              .asFixedArity()
              .asType(handle.type().generic())
              .asSpreader(Object[].class, handle.type().parameterCount()));
    } catch (ReflectiveOperationException e) {
      throw new IsomerException(
          "The installed version of Paimon's library lacks " + className + "." + methodName + ".",
          "Delete its jar; the next run prints the command that installs the supported version.",
          e);
    }
  }
}
