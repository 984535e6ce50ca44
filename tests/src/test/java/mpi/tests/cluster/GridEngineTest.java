package mpi.tests.cluster;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import mpi.tests.support.Dist;
import mpi.tests.support.Job;
import mpi.tests.support.Lab;
import mpi.tests.support.LinuxOnly;
import mpi.tests.support.Requirements;
import mpi.tests.support.RunningJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Debian's Grid Engine, with the master on alpha and a queue on alpha and beta. */
@LinuxOnly
class GridEngineTest {
  /** Makes a cell in the working directory from the unpacked packages, and keeps its master. */
  private static final String MASTER =
      """
      set -e
      mkdir -p default/common spool/db spool/qmaster/job_scripts spool/execd
      share=/usr/share/gridengine
      cp -a "$1"/var/lib/gridengine/* .
      echo alpha >default/common/act_qmaster
      sed "s|sgeadmin|root|; s|/var/spool/gridengine|$PWD/spool|; s|spooldb|db|" \\
        "$share/default-bootstrap" >default/common/bootstrap
      sed -E "s|/var/spool/gridengine|$PWD/spool|; s|^(min_.id).*|\\1 0|; s|^(login_shells).*|\\1 none|" \\
        "$share/default-configuration" >global
      PATH=$PATH:/usr/lib/gridengine
      spoolinit berkeleydb libspoolb "$PWD/spool/db" init
      spooldefaults configuration global
      spooldefaults complexes util/resources/centry
      spooldefaults usersets util/resources/usersets
      spooldefaults managers root
      sge_qmaster
      qconf -as alpha
      qconf -ah beta
      sge_execd
      printf '%s\\n' 'pe_name mpi' 'slots 99' 'user_lists NONE' 'xuser_lists NONE' \\
        'start_proc_args NONE' 'stop_proc_args NONE' 'allocation_rule 2' 'control_slaves TRUE' \\
        'job_is_first_task TRUE' 'urgency_slots min' 'accounting_summary FALSE' 'qsort_args NONE' >pe
      qconf -Ap pe
      qconf -ssconf | sed -E 's|^(schedule_interval).*|\\1 0:0:1|' >scheduler
      qconf -Msconf scheduler
      echo ready
      read -r _
      """;

  private static final String QUEUE =
      """
      set -e
      sge_execd
      qconf -sq | sed -E "s|^(qname).*|\\1 all.q|; s|^(hostlist).*|\\1 alpha beta|; s|^(pe_list).*|\\1 mpi|
        s|^(slots).*|\\1 4|; s|^(load_thresholds).*|\\1 NONE|; s|^(tmpdir).*|\\1 $PWD/unshared|" >queue
      qconf -Aq queue
      echo ready
      read -r _
      """;

  @TempDir Path folder;

  private static Path unpacked() {
    return Requirements.file(Dist.TOOLS + "/gridengine", "Grid Engine (see .ci/install)");
  }

  private Job script(Lab lab, String host, String script) {
    return lab.on(host, folder, "sh", "-c", script, "sh", unpacked())
        .env("MPJ_SSH", null)
        .env("MPJ_HOME", Dist.HOME.toString())
        .env("SGE_ROOT", folder.toString())
        .env("SGE_QMASTER_PORT", "6444")
        .env("SGE_EXECD_PORT", "6445");
  }

  @Test
  void theManualsScriptRunsTwiceAtOnce() throws IOException {
    String manual = Files.readString(Dist.ROOT.resolve("docs/clusters.md"));
    String script = manual.split("### Grid Engine")[1].split("```(sh\n)?")[1];
    String program = "'" + Dist.PROGRAMS + "' " + Whereabouts.class.getName();
    Files.writeString(folder.resolve("job"), script.replace("app.jar Main", program));
    try (Lab lab = new Lab(folder)) {
      lab.resolveOwnNames();
      for (String host : List.of(Lab.HEAD, "beta")) {
        script(lab, host, "mount -t overlay none -o \"lowerdir=$1/usr:/usr\" /usr")
            .run()
            .assertSuccess();
      }
      try (RunningJob master = script(lab, Lab.HEAD, MASTER).start().awaitStdout("ready");
          RunningJob worker = script(lab, "beta", QUEUE).start().awaitStdout("ready")) {
        String twice = "qsub -sync y job & qsub -sync y job && wait $!";
        assertEquals(
            0,
            script(lab, Lab.HEAD, twice).run().exitCode(),
            () -> master.stderr() + worker.stderr());
      }
      // JUnit warns of each link that leads out of its folder.
      lab.run(Lab.HEAD, "find . -type l -delete");
    }
    for (int job = 1; job <= 2; job++) {
      assertEquals("", Files.readString(folder.resolve("job.e" + job)));
      List<String> lines = Files.readAllLines(folder.resolve("job.o" + job));
      assertEquals(
          List.of("alpha []", "alpha []", "beta []", "beta []"),
          lines.stream().map(line -> line.substring(2)).sorted().toList());
    }
  }
}
