package mpi.junit;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import mpi.MPI;
import mpi.internal.Native;

/** A rank's end of its conversation with the test JVM. It needs no thread. */
final class RankChannel {
  private final FileOutputStream stdout = new FileOutputStream(FileDescriptor.out);
  private final FileOutputStream stderr = new FileOutputStream(FileDescriptor.err);
  private final int rank = MPI.COMM_WORLD.Rank();
  private final JobFolder folder;

  /** Only on rank 0. */
  private final ObjectInputStream commands;

  private int failures;

  /** Takes over the standard streams. */
  RankChannel(JobFolder folder) throws IOException {
    this.folder = folder;
    commands = rank == 0 ? new ObjectInputStream(System.in) : null;
    System.setIn(new ByteArrayInputStream(new byte[0]));
    System.setOut(new PrintStream(stdout, true, "UTF-8"));
    System.setErr(new PrintStream(stderr, true, "UTF-8"));
  }

  /** A collective. While rank 0 reads, it could still send, so the others are in no deadlock. */
  Command receive() {
    Object[] command = {rank == 0 ? read() : null};
    MPI.COMM_WORLD.Bcast(command, 0, 1, MPI.OBJECT, 0);
    return (Command) command[0];
  }

  void sendDone() {
    Notice done = new Notice(Notice.Kind.DONE, rank, 0);
    send(stdout, done);
    send(stderr, done);
  }

  void sendExiting() {
    send(stdout, new Notice(Notice.Kind.EXITING, rank, 0));
  }

  void sendFailure(Failure failure) {
    Notice notice = new Notice(Notice.Kind.FAILED, rank, failures++);
    try {
      folder.write(notice, failure);
    } catch (IOException e) {
      // JUnit would swallow an exception from here, and the test would pass.
      Native.abort(1, "cannot pass on " + failure.thrown() + ", because of " + e);
    }
    send(stdout, notice);
  }

  private Command read() {
    try {
      return (Command) commands.readObject();
    } catch (IOException | ClassNotFoundException testJvmIsGone) {
      return Command.exit();
    }
  }

  private void send(FileOutputStream stream, Notice notice) {
    System.out.flush();
    System.err.flush();
    try {
      stream.write((folder.noticeMark() + notice + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
