package examples;

import java.io.IOException;
import mpi.Intracomm;
import mpi.MPI;

/**
 * Renders a picture: the rows are shared out, and the pixels gathered. Arguments: [FILE [WIDTH]].
 */
public class RayTracer {
  public static void main(String[] args) throws IOException {
    args = MPI.Init(args);
    String file = args.length > 0 ? args[0] : "spheres.png";
    int width = args.length > 1 ? Integer.parseInt(args[1]) : 960;
    int height = width * 9 / 16;
    Intracomm world = MPI.COMM_WORLD;
    int rank = world.Rank();
    int size = world.Size();

    // Dealing the rows out like cards gives every rank its share of the cheap sky.
    int rowBytes = 3 * width;
    int rowsEach = (height + size - 1) / size;
    byte[] mine = new byte[rowsEach * rowBytes];
    Scene scene = new Scene(width, height);
    for (int y = rank; y < height; y += size) {
      scene.renderRow(y, mine, y / size * rowBytes);
    }

    byte[] all = new byte[rank == 0 ? size * mine.length : 0];
    world.Gather(mine, 0, mine.length, MPI.BYTE, all, 0, mine.length, MPI.BYTE, 0);

    if (rank == 0) {
      byte[] picture = new byte[height * rowBytes];
      for (int y = 0; y < height; y++) {
        int gathered = y % size * rowsEach + y / size;
        System.arraycopy(all, gathered * rowBytes, picture, y * rowBytes, rowBytes);
      }
      Png.write(file, width, height, picture);
    }
    MPI.Finalize();
  }
}
