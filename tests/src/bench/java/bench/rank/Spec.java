package bench.rank;

import java.util.Scanner;

/** What a rank needs to know of a cell, as the driver sends it. */
final class Spec {
  final String operation;

  /** The bytes, or the objects, that one rank sends to one other. */
  final int size;

  final String type;
  final String reduction;
  final String variant;

  Spec(Scanner words) {
    operation = words.next();
    size = words.nextInt();
    type = words.next();
    reduction = words.next();
    variant = words.next();
  }

  boolean is(String name) {
    return variant.equals(name);
  }
}
