package mpi.tests.suite.extended;

import java.util.ArrayList;
import java.util.List;
import mpi.tests.suite.Check;
import mpi.tests.suite.Checks;
import mpi.tests.suite.model.Form;
import mpi.tests.suite.model.Generator;
import mpi.tests.suite.model.Kind;

/** Random valid programs over the whole API. None of them relies on buffering. */
public final class RandomPrograms extends Checks {
  @Check
  public void matchTheModel() {
    List<Form> forms = new ArrayList<>();
    for (Form form : new Form[] {NonBlocking.BLOCKING, NonBlocking.WAITED, NonBlocking.TESTED}) {
      for (Storage storage : Storage.values()) {
        forms.add(form);
        forms.add(storage.of(form));
      }
    }
    new Generator(Kind.EXSCAN, forms).runAll(world);
  }
}
