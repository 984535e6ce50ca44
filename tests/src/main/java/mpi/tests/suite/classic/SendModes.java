package mpi.tests.suite.classic;

import java.nio.ByteBuffer;
import mpi.MPI;
import mpi.Status;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.Expect;
import mpi.tests.suite.Settings;
import mpi.tests.suite.model.Blocking;
import mpi.tests.suite.model.Element;
import mpi.tests.suite.model.Kind;
import mpi.tests.suite.model.Sweep;

/** Every way to send against the model. None of this relies on buffering. */
public final class SendModes extends Checks {
  private final Sweep unbuffered = new Sweep(Blocking.FORM, Kind.SEND, Kind.PROBE);

  @Check
  public void carryEveryElementType() {
    unbuffered.elements();
  }

  @Check
  public void carryEverySize() {
    unbuffered.sizes();
  }

  @Check
  public void carryDerivedTypes() {
    unbuffered.derivedTypes();
  }

  @Check
  public void bufferedModesCarryEverything() {
    MPI.Buffer_attach(ByteBuffer.allocate(3 * Settings.MAX_BYTES + 100_000));
    Sweep buffered = new Sweep(Blocking.FORM, Kind.BSEND, Kind.BSEND_INIT);
    buffered.elements();
    buffered.sizes();
    buffered.derivedTypes();
    MPI.Buffer_detach();
  }

  /** A header moves a limit by a few bytes, so this tries every length near each. */
  @Check
  public void carryEveryLengthNearAThreshold() {
    for (int threshold : Sweep.THRESHOLDS) {
      int longest = Math.min(threshold + 70, Settings.MAX_BYTES);
      for (int length = Math.max(0, threshold - 70); length < longest; length++) {
        unbuffered.run(length % 2 == size % 2 ? Kind.SEND : Kind.ISEND, Element.BYTE, length);
      }
    }
  }

  @Check
  public void sendrecvReplaceCarriesEveryElementType() {
    for (Element element : Element.values()) {
      for (int count : ints(0, 3, Settings.MAX_BYTES / element.bytes)) {
        Object array = element.data(rank, count + 3);
        Object expected = element.copy(array);
        System.arraycopy(element.data(previous, count + 3), 2, expected, 2, count);
        Status status =
            world.Sendrecv_replace(array, 2, count, element.datatype, next, 1, previous, 1);
        Expect.equal(expected, array, element);
        Expect.equal(count, status.Get_count(element.datatype), element);
      }
    }
  }
}
