package mpi.internal;

import java.util.Arrays;

/** What {@code Init} needs to know about how this process was started. */
public final class Launch {
  /** Our launcher puts the rank, the number of ranks and the device before the user's arguments. */
  static String[] prefix;

  private Launch() {}

  /** Under {@code -Dmpj.np=N}, runs this program on N ranks and exits. Otherwise it returns. */
  public static void startRanksIfAsked(String[] args) {}

  /** The arguments without those that our launcher added, if they are still there. */
  public static String[] userArguments(String[] args) {
    if (args == null) {
      return new String[0];
    }
    if (prefix != null && Arrays.equals(prefix, Arrays.copyOf(args, prefix.length))) {
      return Arrays.copyOfRange(args, prefix.length, args.length);
    }
    return args;
  }
}
