package dev.isomer.common.hive;

import dev.isomer.model.schema.Field;
import dev.isomer.model.schema.TableDefinition;
import dev.isomer.model.schema.Type;
import dev.isomer.model.schema.Type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the columns of one table from Hive's type strings, and numbers their fields from 1. */
public final class HiveTypeParser {
  private static final Pattern TYPE_NAME =
      Pattern.compile("(?i)timestamp with local time zone|double precision|\\w+");
  private static final Pattern FIELD_NAME = Pattern.compile("`(?:[^`]|``)+`|[^:<>,`]+");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,5}");
  private static final int MAX_PRECISION = 38;

  private int lastId;
  private String text = "";
  private int offset;

  /** Throws IllegalArgumentException if {@code hiveType} is malformed or has no equivalent. */
  public Field parseColumn(String name, String hiveType) {
    text = hiveType;
    offset = 0;
    Field column = parseField(name, false, 0);
    if (!text.substring(offset).isBlank()) {
      throw createSyntaxException();
    }
    return column;
  }

  private Field parseField(String name, boolean required, int depth) {
    if (depth > TableDefinition.MAX_NESTING_DEPTH) {
      throw new IllegalArgumentException(
          "it is nested deeper than " + TableDefinition.MAX_NESTING_DEPTH + " levels");
    }
    int id = ++lastId;
    return Field.of(id, name, parseType(depth + 1), required);
  }

  private Type parseType(int depth) {
    String name = readToken(TYPE_NAME).toLowerCase(Locale.ROOT);
    return switch (name) {
      case "boolean" -> SimpleType.BOOLEAN;
      case "tinyint" -> SimpleType.BYTE;
      case "smallint" -> SimpleType.SHORT;
      case "int", "integer" -> SimpleType.INT;
      case "bigint" -> SimpleType.LONG;
      case "float" -> SimpleType.FLOAT;
      case "double", "double precision" -> SimpleType.DOUBLE;
      case "date" -> SimpleType.DATE;
      case "timestamp", "timestamp with local time zone" -> SimpleType.TIMESTAMP;
      case "timestamp_ntz" -> SimpleType.LOCAL_TIMESTAMP;
      case "binary" -> SimpleType.BINARY;
      case "void" -> SimpleType.VOID;
      case "string", "char", "varchar" -> {
        parseArguments();
        yield SimpleType.STRING;
      }
      case "decimal" -> toDecimal(parseArguments());
      case "array", "map", "struct" -> {
        expectSymbol('<');
        Type type = parseNestedType(name, depth);
        expectSymbol('>');
        yield type;
      }
      default -> throw new IllegalArgumentException("no table format has the type " + name);
    };
  }

  private Type parseNestedType(String name, int depth) {
    if (name.equals("array")) {
      return new Type.ListType(parseField("element", false, depth));
    } else if (name.equals("map")) {
      Field key = parseField("key", true, depth);
      expectSymbol(',');
      return new Type.MapType(key, parseField("value", false, depth));
    }
    List<Field> fields = new ArrayList<>();
    do {
      String token = readToken(FIELD_NAME);
      expectSymbol(':');
      String fieldName =
          token.startsWith("`")
              ? token.substring(1, token.length() - 1).replace("``", "`")
              : token.strip();
      fields.add(parseField(fieldName, false, depth));
    } while (acceptSymbol(','));
    return new Type.Struct(fields);
  }

  private List<Integer> parseArguments() {
    List<Integer> arguments = new ArrayList<>();
    if (acceptSymbol('(')) {
      do {
        arguments.add(Integer.parseInt(readToken(NUMBER)));
      } while (acceptSymbol(','));
      expectSymbol(')');
    }
    return arguments;
  }

  /** Hive's default is {@code decimal(10,0)}. */
  private static Type toDecimal(List<Integer> arguments) {
    int precision = arguments.isEmpty() ? 10 : arguments.get(0);
    int scale = arguments.size() < 2 ? 0 : arguments.get(1);
    if (precision < Math.max(1, scale) || precision > MAX_PRECISION || arguments.size() > 2) {
      throw new IllegalArgumentException("no decimal has the arguments " + arguments);
    }
    return new Type.Decimal(precision, scale);
  }

  private String readToken(Pattern pattern) {
    skipWhitespace();
    Matcher matcher = pattern.matcher(text).region(offset, text.length());
    if (!matcher.lookingAt()) {
      throw createSyntaxException();
    }
    offset = matcher.end();
    return matcher.group();
  }

  private boolean acceptSymbol(char symbol) {
    skipWhitespace();
    boolean isPresent = offset < text.length() && text.charAt(offset) == symbol;
    offset += isPresent ? 1 : 0;
    return isPresent;
  }

  private void expectSymbol(char symbol) {
    if (!acceptSymbol(symbol)) {
      throw createSyntaxException();
    }
  }

  private void skipWhitespace() {
    while (offset < text.length() && Character.isWhitespace(text.charAt(offset))) {
      offset++;
    }
  }

  private IllegalArgumentException createSyntaxException() {
    return new IllegalArgumentException("it has a syntax error at offset " + offset);
  }
}
