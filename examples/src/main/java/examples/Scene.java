package examples;

import java.util.SplittableRandom;

/** Shiny balls on a tiled floor, for {@link RayTracer}. There is no MPI in here. */
final class Scene {
  private static final int SAMPLES_A_SIDE = 4;
  private static final int BOUNCES = 4;
  private static final double NEAR = 1e-6;

  private static final Vec EYE = new Vec(0, 1.9, -7.5);
  private static final Vec UP = new Vec(0, 1, 0);
  private static final Vec SUN = new Vec(-0.7, 0.75, -0.45).unit();
  private static final Vec SUNLIGHT = new Vec(0.95, 0.85, 0.7);
  private static final Vec SKYLIGHT = new Vec(0.2, 0.25, 0.36);
  private static final Vec HORIZON = new Vec(1, 0.82, 0.66);
  private static final Vec ZENITH = new Vec(0.1, 0.28, 0.7);
  private static final Vec LIGHT_TILE = new Vec(0.8, 0.78, 0.74);
  private static final Vec DARK_TILE = new Vec(0.1, 0.12, 0.16);

  private static final Ball[] BALLS = {
    new Ball(0, 1.2, 1.3, new Vec(0.9, 0.9, 0.92), true),
    new Ball(-2.5, 0.2, 0.9, new Vec(0.8, 0.05, 0.04), false),
    new Ball(2.45, 0, 0.9, new Vec(1, 0.68, 0.22), true),
    new Ball(-1.05, -1.7, 0.45, new Vec(0.02, 0.2, 0.8), false),
    new Ball(0.95, -1.9, 0.38, new Vec(0.02, 0.55, 0.3), false),
    new Ball(2.3, -2.1, 0.25, new Vec(0.9, 0.88, 0.85), false),
    new Ball(-2.4, -2, 0.28, new Vec(0.95, 0.5, 0.35), true),
    new Ball(5.6, 6, 0.8, new Vec(0.35, 0.08, 0.65), false),
    new Ball(-6.5, 7, 0.8, new Vec(0.95, 0.4, 0.02), false),
  };

  private final int width;
  private final int height;

  Scene(int width, int height) {
    this.width = width;
    this.height = height;
  }

  /** Writes red, green and blue for each pixel. A row is the same whichever rank renders it. */
  void renderRow(int y, byte[] rgb, int offset) {
    SplittableRandom random = new SplittableRandom(y);
    int samples = SAMPLES_A_SIDE * SAMPLES_A_SIDE;
    for (int x = 0; x < width; x++) {
      Vec colour = new Vec(0, 0, 0);
      for (int i = 0; i < samples; i++) {
        double right = x + (i % SAMPLES_A_SIDE + random.nextDouble()) / SAMPLES_A_SIDE;
        double down = y + (i / SAMPLES_A_SIDE + random.nextDouble()) / SAMPLES_A_SIDE;
        Vec ray = new Vec(right - width / 2.0, height * 0.27 - down, width * 0.88).unit();
        colour = colour.plus(trace(EYE, ray, BOUNCES, random), 1.0 / samples);
      }
      rgb[offset + 3 * x] = brightness(colour.x);
      rgb[offset + 3 * x + 1] = brightness(colour.y);
      rgb[offset + 3 * x + 2] = brightness(colour.z);
    }
  }

  private static byte brightness(double light) {
    return (byte) (255 * Math.sqrt(Math.min(1, light)));
  }

  private static Vec trace(Vec from, Vec ray, int bounces, SplittableRandom random) {
    Ball ball = firstBall(from, ray);
    if (ball == null && ray.y >= 0) {
      return HORIZON.mix(ZENITH, Math.min(1, 1.5 * Math.sqrt(ray.y)));
    }
    double distance = ball != null ? ball.distance(from, ray) : -from.y / ray.y;
    Vec point = from.plus(ray, distance);
    Vec normal = ball != null ? point.plus(ball.centre, -1).unit() : UP;
    boolean evenTile = (tile(point.x + point.z) + tile(point.x - point.z)) % 2 == 0;
    Vec paint = ball != null ? ball.colour : evenTile ? LIGHT_TILE : DARK_TILE;

    // Aiming at a random spot of a wide sun softens the shadows.
    Vec spot =
        new Vec(random.nextDouble(-1, 1), random.nextDouble(-1, 1), random.nextDouble(-1, 1));
    boolean sunny = firstBall(point, SUN.plus(spot, 0.09).unit()) == null;
    Vec colour = paint.times(SKYLIGHT.plus(SUNLIGHT, sunny ? Math.max(0, normal.dot(SUN)) : 0));

    Vec mirrored = ray.plus(normal, -2 * ray.dot(normal));
    if (bounces > 0) {
      Vec reflection = trace(point, mirrored, bounces - 1, random);
      double grazing = 1 + ray.dot(normal);
      colour =
          ball != null && ball.metal
              ? colour.mix(reflection.times(paint), 0.88)
              : colour.mix(reflection, 0.06 + 0.6 * grazing * grazing * grazing * grazing);
    }
    if (ball != null && sunny && mirrored.dot(SUN) > 0.9) {
      colour = colour.plus(SUNLIGHT, 1.5 * Math.pow(mirrored.dot(SUN), 150));
    }
    return colour.mix(HORIZON, distance * distance / (distance * distance + 4000));
  }

  private static long tile(double along) {
    return Math.round(0.7 * along);
  }

  private static Ball firstBall(Vec from, Vec ray) {
    Ball first = null;
    double nearest = Double.POSITIVE_INFINITY;
    for (Ball ball : BALLS) {
      double distance = ball.distance(from, ray);
      if (distance < nearest) {
        first = ball;
        nearest = distance;
      }
    }
    return first;
  }

  private static final class Ball {
    final Vec centre;
    final double radius;
    final Vec colour;
    final boolean metal;

    /** A ball that rests on the floor. */
    Ball(double x, double z, double radius, Vec colour, boolean metal) {
      this.centre = new Vec(x, radius, z);
      this.radius = radius;
      this.colour = colour;
      this.metal = metal;
    }

    /** How far the ray goes before it hits this ball: infinitely far if it misses. */
    double distance(Vec from, Vec ray) {
      Vec toCentre = centre.plus(from, -1);
      double along = toCentre.dot(ray);
      double halfChordSquared = radius * radius - toCentre.dot(toCentre) + along * along;
      double distance = halfChordSquared < 0 ? 0 : along - Math.sqrt(halfChordSquared);
      return distance > NEAR ? distance : Double.POSITIVE_INFINITY;
    }
  }
}
