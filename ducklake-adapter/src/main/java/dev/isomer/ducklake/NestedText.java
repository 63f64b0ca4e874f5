package dev.isomer.ducklake;

import java.util.ArrayList;
import java.util.List;

/**
 * Splits DuckDB's text form of lists, structs and maps: {@code [1, 2]}, <code>{'a': 1}</code> and
 * <code>{a=1}</code>. An item with a special character is quoted, with backslash escapes.
 */
final class NestedText {
  private NestedText() {}

  static List<String> splitItems(String text, char opening, char closing) {
    if (text.length() < 2
        || text.charAt(0) != opening
        || text.charAt(text.length() - 1) != closing) {
      throw new IllegalArgumentException("a nested value is not enclosed in " + opening + closing);
    }
    String content = text.substring(1, text.length() - 1);
    List<String> items = new ArrayList<>();
    int start = 0;
    while (start < content.length()) {
      int end = findDelimiter(content, start, ',');
      items.add(trimSpaces(content.substring(start, end)));
      start = end + 1;
    }
    return items;
  }

  static List<String> splitPair(String item, char delimiter) {
    int index = findDelimiter(item, 0, delimiter);
    if (index == item.length()) {
      throw new IllegalArgumentException("an item of a nested value lacks '" + delimiter + "'");
    }
    return List.of(trimSpaces(item.substring(0, index)), trimSpaces(item.substring(index + 1)));
  }

  /**
   * DuckDB quotes an item that starts or ends with these, but not with other control characters.
   */
  private static String trimSpaces(String text) {
    return text.replaceAll("\\A\\s+|\\s+\\z", "");
  }

  /** Returns the index of the next delimiter outside quotes and brackets, or else the length. */
  private static int findDelimiter(String text, int start, char delimiter) {
    int depth = 0;
    int index = start;
    while (index < text.length() && (depth > 0 || text.charAt(index) != delimiter)) {
      switch (text.charAt(index)) {
        case '\'' -> index = readQuoted(text, index, new StringBuilder());
        case '[', '{', '(' -> depth++;
        case ']', '}', ')' -> depth--;
        default -> {}
      }
      index++;
    }
    return index;
  }

  static String removeQuotes(String item) {
    StringBuilder value = new StringBuilder();
    int index = 0;
    while (index < item.length()) {
      if (item.charAt(index) == '\'') {
        index = readQuoted(item, index, value);
      } else {
        value.append(item.charAt(index));
      }
      index++;
    }
    return value.toString();
  }

  /** Appends the text quoted at {@code start}, and returns the index of the closing quote. */
  private static int readQuoted(String text, int start, StringBuilder value) {
    int index = start + 1;
    while (index < text.length() && text.charAt(index) != '\'') {
      if (text.charAt(index) == '\\' && index + 1 < text.length()) {
        index++;
      }
      value.append(text.charAt(index++));
    }
    if (index == text.length()) {
      throw new IllegalArgumentException("a nested value has an unclosed quote");
    }
    return index;
  }
}
