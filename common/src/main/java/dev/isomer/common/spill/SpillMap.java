package dev.isomer.common.spill;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Maps each byte string to the maximum value put for it. It is a chained hash table whose pages,
 * after the first few, are in a memory-mapped temporary file. Thread-safe.
 */
public final class SpillMap implements AutoCloseable {
  /** The value of a key that is not in the map. */
  public static final long ABSENT = Long.MIN_VALUE;

  private static final int MAX_PAGE_BYTES = 16 << 20;
  private static final int FIRST_PAGE_BYTES = 4 << 10;
  private static final int MIN_CHAINS = 1 << 12;
  private static final int MAX_CHAINS = 1 << 27;

  // Entry layout: next entry's address, value, hash, key length, key. An address is a page number,
  // starting at one so that zero ends a chain, and an offset.
  private static final int VALUE_OFFSET = 8;
  private static final int HASH_OFFSET = 16;
  private static final int KEY_LENGTH_OFFSET = 20;
  private static final int KEY_OFFSET = 24;

  private final BlockStore store = new BlockStore();
  private final List<ByteBuffer> pages = new ArrayList<>();
  private ByteBuffer chains = store.allocate(MIN_CHAINS * Long.BYTES);
  private int chainCount = MIN_CHAINS;
  private long entryCount;
  private ByteBuffer page = ByteBuffer.allocate(0);

  /** Prepares for {@code extraKeyCount} more keys. A wrong count affects only performance. */
  public synchronized void reserveCapacity(long extraKeyCount) {
    int newChainCount =
        Integer.highestOneBit((int) Math.min(2 * (entryCount + extraKeyCount), MAX_CHAINS));
    if (newChainCount <= chainCount) {
      return;
    }
    ByteBuffer oldChains = chains;
    chains = store.allocate(newChainCount * Long.BYTES);
    chainCount = newChainCount;
    for (int offset = 0; offset < oldChains.capacity(); offset += Long.BYTES) {
      for (long address = oldChains.getLong(offset); address != 0; ) {
        long nextAddress = getPage(address).getLong((int) address);
        linkEntry(address, getPage(address).getInt((int) address + HASH_OFFSET));
        address = nextAddress;
      }
    }
  }

  /** Sets each key to the maximum of its current value and {@code value}. */
  public synchronized void putMax(KeyBatch keys, long value) {
    reserveCapacity(keys.getKeyCount());
    for (int i = 0; i < keys.getKeyCount(); i++) {
      int hash = computeHash(keys, i);
      long entryAddress = findEntry(keys, i, hash);
      if (entryAddress == 0) {
        appendEntry(keys, i, hash, value);
      } else if (readValue(entryAddress) < value) {
        getPage(entryAddress).putLong((int) entryAddress + VALUE_OFFSET, value);
      }
    }
  }

  /** Stores the value of each key, or {@link #ABSENT}, at the key's index in {@code values}. */
  public synchronized void getValues(KeyBatch keys, long[] values) {
    for (int i = 0; i < keys.getKeyCount(); i++) {
      long entryAddress = findEntry(keys, i, computeHash(keys, i));
      values[i] = entryAddress == 0 ? ABSENT : readValue(entryAddress);
    }
  }

  private static int computeHash(KeyBatch keys, int index) {
    byte[] bytes = keys.bytes;
    long hash = 0;
    for (int i = keys.offsets[index], end = keys.offsets[index + 1]; i < end; i++) {
      hash = Long.rotateLeft(hash + bytes[i] + 1, 23) * 0x9E3779B97F4A7C15L;
    }
    return (int) (((hash ^ hash >>> 32) * 0x9E3779B97F4A7C15L) >>> 32);
  }

  private int getChainOffset(int hash) {
    return (hash & (chainCount - 1)) * Long.BYTES;
  }

  private long findEntry(KeyBatch keys, int index, int hash) {
    long address = chains.getLong(getChainOffset(hash));
    while (address != 0) {
      ByteBuffer entryPage = getPage(address);
      if (entryPage.getInt((int) address + HASH_OFFSET) == hash
          && hasKey(entryPage, (int) address, keys, index)) {
        break;
      }
      address = entryPage.getLong((int) address);
    }
    return address;
  }

  private static boolean hasKey(ByteBuffer page, int entryOffset, KeyBatch keys, int index) {
    int start = keys.offsets[index];
    int length = keys.offsets[index + 1] - start;
    boolean matches = page.getInt(entryOffset + KEY_LENGTH_OFFSET) == length;
    for (int i = 0; matches && i < length; i++) {
      matches = page.get(entryOffset + KEY_OFFSET + i) == keys.bytes[start + i];
    }
    return matches;
  }

  private void linkEntry(long address, int hash) {
    getPage(address).putLong((int) address, chains.getLong(getChainOffset(hash)));
    chains.putLong(getChainOffset(hash), address);
  }

  private void appendEntry(KeyBatch keys, int index, int hash, long value) {
    int start = keys.offsets[index];
    int length = keys.offsets[index + 1] - start;
    if (page.remaining() < KEY_OFFSET + length) {
      int nextPageBytes =
          Math.max(FIRST_PAGE_BYTES, 2 * Math.min(page.capacity(), MAX_PAGE_BYTES / 2));
      page = store.allocate(Math.max(nextPageBytes, KEY_OFFSET + length));
      pages.add(page);
    }
    long address = (long) pages.size() << Integer.SIZE | page.position();
    page.putLong(0).putLong(value).putInt(hash).putInt(length).put(keys.bytes, start, length);
    linkEntry(address, hash);
    entryCount++;
  }

  private long readValue(long address) {
    return getPage(address).getLong((int) address + VALUE_OFFSET);
  }

  private ByteBuffer getPage(long address) {
    return pages.get((int) (address >>> Integer.SIZE) - 1);
  }

  @Override
  public void close() {
    store.close();
  }
}
