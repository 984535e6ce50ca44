package mpi.junit;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/** What the test JVM wants of the ranks. Rank 0 reads it from standard input and broadcasts it. */
final class Command implements Serializable {
  private static final long serialVersionUID = 1;
  private static final String ENGINE = "[engine:junit-jupiter]";

  enum Kind {
    /** Run a test, after entering the classes around it. */
    RUN,
    /** Finish a class, if it has been entered. */
    LEAVE,
    EXIT
  }

  final Kind kind;

  /** JUnit's unique id of the test or class. */
  final String id;

  /** The system properties that have changed in the test JVM. A removed one has null. */
  final HashMap<String, String> properties = new HashMap<>();

  private Command(Kind kind, String id) {
    this.kind = kind;
    // Under a suite, the id has a prefix that it lacks on the ranks.
    this.id = id.substring(Math.max(0, id.lastIndexOf(ENGINE)));
  }

  static Command run(String test) {
    return new Command(Kind.RUN, test);
  }

  static Command leave(String testClass) {
    return new Command(Kind.LEAVE, testClass);
  }

  static Command exit() {
    return new Command(Kind.EXIT, "");
  }

  static boolean isWithin(String id, String container) {
    return (id + "/").startsWith(container + "/");
  }

  /** The id of the outermost class. JUnit escapes the slashes within an id's segments. */
  String topClass() {
    return id.substring(0, id.indexOf('/', ENGINE.length() + 1));
  }

  void noteChanges(Map<String, String> before, Map<String, String> now) {
    before.keySet().stream()
        .filter(key -> !now.containsKey(key))
        .forEach(key -> properties.put(key, null));
    now.forEach(
        (key, value) -> {
          if (!value.equals(before.get(key))) {
            properties.put(key, value);
          }
        });
  }

  void applyProperties() {
    properties.forEach(
        (key, value) -> {
          if (value == null) {
            System.clearProperty(key);
          } else {
            System.setProperty(key, value);
          }
        });
  }
}
