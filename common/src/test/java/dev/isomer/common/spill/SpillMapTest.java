package dev.isomer.common.spill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillMapTest {
  @ParameterizedTest
  @ValueSource(longs = {0, 1_000_000})
  void putMaxKeepsMaximumAfterSpillingToDisk(long expectedKeys) {
    try (SpillMap map = new SpillMap()) {
      map.reserveCapacity(expectedKeys);
      map.putMax(createKeys(0, 200_000), 5);
      map.putMax(createKeys(100_000, 300_000), 3);
      map.putMax(createKeys(0, 50_000), 7);

      assertThat(getValues(map, createKeys(0, 50_000))).containsOnly(7);
      assertThat(getValues(map, createKeys(50_000, 200_000))).containsOnly(5);
      assertThat(getValues(map, createKeys(200_000, 300_000))).containsOnly(3);
      assertThat(getValues(map, createKeys(300_000, 400_000))).containsOnly(SpillMap.ABSENT);
    }
  }

  @Test
  void acceptsKeysOfAnyLength() {
    try (SpillMap map = new SpillMap()) {
      map.putMax(toBatch(List.of(new byte[0], new byte[3 << 20])), 1);

      assertThat(getValues(map, toBatch(List.of(new byte[0], new byte[1], new byte[3 << 20]))))
          .containsExactly(1, SpillMap.ABSENT, 1);
    }
  }

  private static KeyBatch createKeys(int first, int end) {
    return toBatch(
        IntStream.range(first, end).mapToObj(i -> ("key-" + i).getBytes(UTF_8)).toList());
  }

  private static KeyBatch toBatch(List<byte[]> keys) {
    KeyBatch batch = new KeyBatch();
    for (byte[] key : keys) {
      batch.appendBytes(key, 0, key.length);
      batch.finishKey();
    }
    return batch;
  }

  private static long[] getValues(SpillMap map, KeyBatch keys) {
    long[] values = new long[keys.getKeyCount()];
    map.getValues(keys, values);
    return values;
  }
}
