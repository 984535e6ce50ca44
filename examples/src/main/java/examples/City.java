package examples;

import java.io.Serializable;

/** An object to send. Being {@link Serializable} is all that it takes. */
final class City implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final int latitude;

  City(String name, int latitude) {
    this.name = name;
    this.latitude = latitude;
  }

  @Override
  public String toString() {
    return name + " (" + latitude + " N)";
  }
}
