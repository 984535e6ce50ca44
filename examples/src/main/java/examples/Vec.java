package examples;

/** A point, a direction or a colour. */
final class Vec {
  final double x;
  final double y;
  final double z;

  Vec(double x, double y, double z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  /** This plus a multiple of another. */
  Vec plus(Vec other, double factor) {
    return new Vec(x + other.x * factor, y + other.y * factor, z + other.z * factor);
  }

  Vec times(double factor) {
    return new Vec(x * factor, y * factor, z * factor);
  }

  Vec times(Vec other) {
    return new Vec(x * other.x, y * other.y, z * other.z);
  }

  /** The given share of the way from this to another. */
  Vec mix(Vec other, double share) {
    return times(1 - share).plus(other, share);
  }

  double dot(Vec other) {
    return x * other.x + y * other.y + z * other.z;
  }

  Vec unit() {
    return times(1 / Math.sqrt(dot(this)));
  }
}
