package bench.driver;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A running job of {@code bench.rank.Rank} or its twin in C, waiting for orders. */
final class Job implements AutoCloseable {
  private static final Duration TO_START = Duration.ofSeconds(30);
  private static final Duration TO_ANSWER = Duration.ofSeconds(15);

  private record Link(Socket socket, BufferedReader answers) {}

  private final Child launcher;
  private final List<Link> ranks = new ArrayList<>();

  Job(Launchers launchers, Peer peer, Cell cell) throws IOException {
    try (ServerSocket server = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
      String port = String.valueOf(server.getLocalPort());
      List<String> arguments = cell.isThreaded() ? List.of(port, "threads") : List.of(port);
      launcher = new Child(launchers.job(peer, cell, "bench.rank.Rank", arguments));
      try {
        admit(server, cell.ranks());
      } catch (IOException e) {
        close();
        throw e;
      }
    }
  }

  private void admit(ServerSocket server, int count) throws IOException {
    server.setSoTimeout(100);
    Instant deadline = Instant.now().plus(TO_START);
    while (ranks.size() < count) {
      try {
        Socket socket = server.accept();
        socket.setTcpNoDelay(true);
        socket.setSoTimeout((int) TO_ANSWER.toMillis());
        var in = new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8);
        ranks.add(new Link(socket, new BufferedReader(in)));
      } catch (SocketTimeoutException nobodyYet) {
        if (!launcher.isAlive() || Instant.now().isAfter(deadline)) {
          throw launcher.failure("did not start");
        }
      }
    }
  }

  void setUp(Cell cell) throws IOException {
    ask(cell.order());
  }

  /** Each batch's microseconds for one iteration. Barriers keep the ranks' answers alike. */
  double[] time(int iterations, int batches) throws IOException {
    return Arrays.stream(ask("time " + iterations + " " + batches).get(0).split(" "))
        .mapToDouble(nanos -> Double.parseDouble(nanos) / 1000 / iterations)
        .toArray();
  }

  /** A checksum of what all the ranks have received. */
  long digest() throws IOException {
    return ask("digest").stream().mapToLong(Long::parseLong).sum();
  }

  private List<String> ask(String order) throws IOException {
    List<String> answers = new ArrayList<>();
    try {
      for (Link rank : ranks) {
        rank.socket.getOutputStream().write((order + "\n").getBytes(StandardCharsets.UTF_8));
      }
      for (Link rank : ranks) {
        answers.add(read(rank));
      }
      return answers;
    } catch (SocketTimeoutException silence) {
      // The silent rank may be waiting for one that has failed.
      for (Link rank : ranks) {
        if (rank.answers.ready()) {
          read(rank);
        }
      }
      throw launcher.failure("hung");
    } catch (SocketException e) {
      launcher.endsWithin(Duration.ofSeconds(1));
      throw launcher.failure("died");
    }
  }

  private static String read(Link rank) throws IOException {
    String answer = rank.answers.readLine();
    if (answer == null) {
      throw new SocketException("closed");
    }
    if (!answer.startsWith("ok")) {
      throw new PeerException("failed: " + answer);
    }
    return answer.substring("ok".length()).strip();
  }

  @Override
  public void close() throws IOException {
    for (Link rank : ranks) {
      rank.socket.close();
    }
    launcher.endsWithin(Duration.ofSeconds(2));
    launcher.close();
  }
}
