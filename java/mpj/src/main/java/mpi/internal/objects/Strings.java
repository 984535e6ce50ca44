package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_LONGSTRING;
import static java.io.ObjectStreamConstants.TC_STRING;

/**
 * Strings in modified UTF-8, which encodes each char alone and so keeps lone surrogates.
 *
 * <p>Each direction is one long method on purpose. The JIT copies shorter ones into every caller,
 * and with their loops that multiplies the time until the codec is compiled.
 */
final class Strings {
  private static final int MAX_SHORT_LENGTH = 0xffff;

  private Strings() {}

  static void write(String text, Sink out) {
    int chars = text.length();
    if (chars <= MAX_SHORT_LENGTH) {
      int start = out.claim(3 + chars);
      byte[] bytes = out.bytes;
      int seen = 0;
      for (int i = 0; i < chars; i++) {
        char c = text.charAt(i);
        seen |= c | (c - 1);
        bytes[start + 3 + i] = (byte) c;
      }
      if ((seen & ~0x7f) == 0) {
        bytes[start] = TC_STRING;
        bytes[start + 1] = (byte) (chars >> 8);
        bytes[start + 2] = (byte) chars;
        return;
      }
      out.size = start;
    }
    long length = 0;
    for (int i = 0; i < chars; i++) {
      length += width(text.charAt(i));
    }
    if (length <= MAX_SHORT_LENGTH) {
      out.write(TC_STRING);
      out.write((int) length >> 8);
      out.write((int) length);
    } else {
      out.write(TC_LONGSTRING);
      out.writeInt(0);
      out.writeInt((int) length);
    }
    int at = out.claim(length);
    byte[] bytes = out.bytes;
    for (int i = 0; i < chars; i++) {
      char c = text.charAt(i);
      int width = width(c);
      if (width == 1) {
        bytes[at++] = (byte) c;
        continue;
      }
      if (width == 2) {
        bytes[at++] = (byte) (0xc0 | c >> 6);
      } else {
        bytes[at++] = (byte) (0xe0 | c >> 12);
        bytes[at++] = (byte) (0x80 | (c >> 6 & 0x3f));
      }
      bytes[at++] = (byte) (0x80 | (c & 0x3f));
    }
  }

  private static int width(char c) {
    if (c >= 0x800) {
      return 3;
    }
    return c >= 0x80 || c == 0 ? 2 : 1;
  }

  /** Reads the string that this tag began. */
  @SuppressWarnings("deprecation") // That constructor is exact for ASCII, and is a plain copy.
  static String read(byte tag, Source in) {
    int length;
    if (tag == TC_STRING) {
      length = in.readLength();
    } else {
      Source.require(tag == TC_LONGSTRING && in.readInt() == 0);
      length = in.readInt();
    }
    int start = in.take(length);
    int end = start + length;
    byte[] bytes = in.bytes;
    int at = start;
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    if (at == end) {
      return new String(bytes, 0, start, length);
    }
    char[] chars = new char[length];
    int count = 0;
    at = start;
    while (at < end) {
      int lead = bytes[at++];
      if (lead >= 0) {
        chars[count++] = (char) lead;
      } else if ((lead & 0xe0) == 0xc0) {
        Source.require(end - at >= 1 && (bytes[at] & 0xc0) == 0x80);
        chars[count++] = (char) ((lead & 0x1f) << 6 | (bytes[at++] & 0x3f));
      } else {
        Source.require((lead & 0xf0) == 0xe0 && end - at >= 2);
        int second = bytes[at++];
        int third = bytes[at++];
        Source.require((second & 0xc0) == 0x80 && (third & 0xc0) == 0x80);
        chars[count++] = (char) ((lead & 0x0f) << 12 | (second & 0x3f) << 6 | (third & 0x3f));
      }
    }
    return new String(chars, 0, count);
  }
}
