package mpi.junit;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Sorts a launcher's output into the ranks' text, their notices and the launcher's own report. The
 * text is printed on the test's thread, so that tools file it under that test.
 */
final class JobOutput {
  private static final Pattern TAG = Pattern.compile("\\[ *\\d+\\] ?");

  private final BlockingQueue<Line> lines = new ArrayBlockingQueue<>(1024);
  private final StringBuilder report = new StringBuilder();
  private final String noticeMark;
  private int openStreams = 2;

  private static final class Line {
    /** Null at the end of a stream. */
    final String text;

    final boolean isError;

    Line(String text, boolean isError) {
      this.text = text;
      this.isError = isError;
    }
  }

  JobOutput(Process launcher, String noticeMark) {
    this.noticeMark = noticeMark;
    read(launcher.getInputStream(), false);
    read(launcher.getErrorStream(), true);
  }

  /** Prints up to the next notice. Gives null if the deadline or the end of the job comes first. */
  Notice next(Deadline deadline) throws InterruptedException {
    while (!hasEnded() && deadline.nanosLeft() > 0) {
      Line line = lines.poll(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
      Notice notice = line == null ? null : sort(line);
      if (notice != null) {
        return notice;
      }
    }
    return null;
  }

  boolean hasEnded() {
    return openStreams == 0;
  }

  /** What the launcher itself has said since the last call. */
  String takeReport() {
    String text = report.toString().trim();
    report.setLength(0);
    return text;
  }

  private Notice sort(Line line) {
    if (line.text == null) {
      openStreams--;
      return null;
    }
    int mark = line.text.indexOf(noticeMark);
    String text = mark < 0 ? line.text : line.text.substring(0, mark);
    if (mark < 0 && line.isError && !TAG.matcher(text).lookingAt()) {
      report.append(text).append('\n');
    } else if (mark < 0 || !TAG.matcher(text).matches()) {
      (line.isError ? System.err : System.out).println(text);
    }
    return mark < 0 ? null : Notice.parse(line.text.substring(mark + noticeMark.length()));
  }

  private void read(InputStream stream, boolean isError) {
    Runnable copy =
        () -> {
          try {
            copyLines(stream, isError);
            lines.put(new Line(null, isError));
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        };
    Thread thread = new Thread(copy, "mpj-junit-output");
    thread.setDaemon(true);
    thread.start();
  }

  /** Only a newline ends a line: what follows a carriage return has no tag. */
  private void copyLines(InputStream stream, boolean isError) throws InterruptedException {
    StringBuilder line = new StringBuilder();
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(stream, StandardCharsets.UTF_8))) {
      for (int next = in.read(); next >= 0; next = in.read()) {
        if (next == '\n') {
          String text = line + "\n";
          int end = text.endsWith(System.lineSeparator()) ? System.lineSeparator().length() : 1;
          lines.put(new Line(text.substring(0, text.length() - end), isError));
          line.setLength(0);
        } else {
          line.append((char) next);
        }
      }
    } catch (IOException killed) {
      line.append("(the rest of the output is lost: ").append(killed.getMessage()).append(')');
    }
    if (line.length() > 0) {
      lines.put(new Line(line.toString(), isError));
    }
  }
}
