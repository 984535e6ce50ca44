package examples;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import javax.imageio.ImageIO;

/** Writes pictures. It needs no display. */
final class Png {
  private Png() {}

  /** Takes red, green and blue for each pixel, row by row from the top. */
  static void write(String file, int width, int height, byte[] rgb) throws IOException {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_3BYTE_BGR);
    image.getRaster().setDataElements(0, 0, width, height, rgb);
    try (OutputStream out = Files.newOutputStream(Paths.get(file))) {
      ImageIO.write(image, "png", out);
    }
    System.out.println("Wrote " + file);
  }
}
