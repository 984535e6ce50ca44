package mpi.internal.objects;

import static java.io.ObjectStreamConstants.TC_LONGSTRING;
import static java.io.ObjectStreamConstants.TC_STRING;

import java.nio.ByteBuffer;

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
        seen |= c;
        bytes[start + 3 + i] = (byte) c;
      }
      // A zero may stay one byte, which DataInput specifies that readers take.
      if (seen < 0x80) {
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
    if (isAscii(in.view, start, length)) {
      return new String(bytes, 0, start, length);
    }
    return readWide(bytes, start, end);
  }

  /** Looks at eight bytes at a time. May say no near the start of the array. */
  private static boolean isAscii(ByteBuffer view, int start, int length) {
    int last = start + length - Long.BYTES;
    if (last < 0) {
      return false;
    }
    long seen = view.getLong(last);
    if (length < Long.BYTES) {
      seen &= (1L << 8 * length) - 1;
    }
    for (int at = start; at < last; at += Long.BYTES) {
      seen |= view.getLong(at);
    }
    return (seen & 0x8080808080808080L) == 0;
  }

  private static String readWide(byte[] bytes, int start, int end) {
    char[] chars = new char[end - start];
    int count = 0;
    int at = start;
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
