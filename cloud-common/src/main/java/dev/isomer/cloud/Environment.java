package dev.isomer.cloud;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The variables that configure a cloud's client. */
@FunctionalInterface
public interface Environment {
  /** A system property overrides the environment variable of the same name. */
  Environment SYSTEM = name -> System.getProperty(name, System.getenv(name));

  @Nullable String getVariable(String name);

  /** Returns the value of the first of {@code names} that is set and not blank. */
  default Optional<String> findVariable(String... names) {
    for (String name : names) {
      String value = getVariable(name);
      if (value != null && !value.isBlank()) {
        return Optional.of(value.strip());
      }
    }
    return Optional.empty();
  }
}
