package bench.driver;

import java.io.IOException;

/** A library is missing, hung or failed. The benchmark notes why and goes on without it. */
final class PeerException extends IOException {
  private static final long serialVersionUID = 1L;

  PeerException(String reason) {
    super(reason);
  }
}
