package dev.isomer.verify;

import dev.isomer.model.Cursor;
import dev.isomer.model.schema.ValueCodec;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A digest of a multiset of rows of one schema: the sum of the rows' SHA-256 hashes. */
final class RowSetDigest {
  private RowSetDigest() {}

  /** Reads and closes {@code rows}. */
  static BigInteger compute(Cursor<List<@Nullable Object>> rows) {
    try (rows) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      BigInteger sum = BigInteger.ZERO;
      for (List<@Nullable Object> row = rows.next(); row != null; row = rows.next()) {
        addValue(digest, row);
        sum = sum.add(new BigInteger(1, digest.digest()));
      }
      return sum;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void addValue(MessageDigest digest, @Nullable Object value) {
    if (value == null) {
      addLength(digest, -1);
    } else if (value instanceof List<?> children) {
      addLength(digest, children.size());
      children.forEach(child -> addValue(digest, child));
    } else {
      byte[] encoded = ValueCodec.encode(value);
      addLength(digest, encoded.length);
      digest.update(encoded);
    }
  }

  private static void addLength(MessageDigest digest, int length) {
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(length).array());
  }
}
