package dev.isomer.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isomer.model.Cursor;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowSetDigestTest {
  private static final List<Object> FIRST = Arrays.asList("ab", "", List.of(1));
  private static final List<Object> SECOND = Arrays.asList("c", null, List.of());

  @Test
  void ignoresOnlyTheOrderOfRows() {
    assertThat(computeDigest(List.of(FIRST, SECOND)))
        .isEqualTo(computeDigest(List.of(SECOND, FIRST)))
        .isNotIn(
            computeDigest(List.of(FIRST, SECOND, FIRST, FIRST)),
            computeDigest(List.of(Arrays.asList("a", "b", List.of(1)), SECOND)),
            computeDigest(List.of(FIRST, Arrays.asList("c", "", List.of()))));
  }

  private static BigInteger computeDigest(List<List<Object>> rows) {
    return RowSetDigest.compute(Cursor.of(rows));
  }
}
