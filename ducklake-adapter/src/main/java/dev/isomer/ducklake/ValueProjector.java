package dev.isomer.ducklake;

import dev.isomer.model.RefusedException;
import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts an inlined value from the schema that it was written with to a later one. */
final class ValueProjector {
  private ValueProjector() {}

  /** Matches fields by id, and gives added ones their initial default. */
  static List<@Nullable Object> projectFields(List<Field> from, List<?> values, List<Field> to) {
    List<Integer> storedIds = from.stream().map(Field::id).toList();
    List<@Nullable Object> projected = new ArrayList<>();
    for (Field field : to) {
      int index = storedIds.indexOf(field.id());
      projected.add(
          index < 0
              ? field.initialDefault().orElse(null)
              : projectValue(from.get(index), values.get(index), field));
    }
    return projected;
  }

  private static @Nullable Object projectValue(Field from, @Nullable Object value, Field to) {
    Type fromType = from.type();
    Type toType = to.type();
    if (value == null || fromType.equals(toType)) {
      return value;
    } else if (isNumeric(fromType) && isNumeric(toType)) {
      return widenNumber((Number) value, toType);
    } else if (fromType.kind() != toType.kind()) {
      throw new RefusedException(
          "The column %s has changed from %s to %s, and has inlined rows of the old type."
              .formatted(to.name(), fromType, toType),
          InlinedTable.FLUSH_REMEDY);
    } else if (toType.kind() == Type.Kind.STRUCT) {
      return projectFields(fromType.children(), (List<?>) value, toType.children());
    }
    List<@Nullable Object> items = new ArrayList<>();
    for (Object item : (List<?>) value) {
      items.add(
          toType.kind() == Type.Kind.MAP
              ? projectFields(fromType.children(), (List<?>) item, toType.children())
              : projectValue(fromType.children().get(0), item, toType.children().get(0)));
    }
    return items;
  }

  private static boolean isNumeric(Type type) {
    return switch (type.kind()) {
      case BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DECIMAL -> true;
      default -> false;
    };
  }

  private static Object widenNumber(Number number, Type type) {
    return switch (type.kind()) {
      case LONG -> Long.valueOf(number.longValue());
      case FLOAT -> Float.valueOf(number.floatValue());
      case DOUBLE -> Double.valueOf(number.doubleValue());
      case DECIMAL -> new BigDecimal(number.toString()).setScale(((Type.Decimal) type).scale());
      default -> Integer.valueOf(number.intValue());
    };
  }
}
