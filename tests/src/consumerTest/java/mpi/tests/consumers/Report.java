package mpi.tests.consumers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/** A JUnit XML report, as the console launcher, Gradle and Surefire write it. */
record Report(List<Case> cases) {
  /** The outcome is passed, skipped, failure or error, and the text is its message and stack. */
  record Case(String name, String outcome, String text) {}

  static Report read(Path file) throws Exception {
    NodeList nodes =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(file.toFile())
            .getElementsByTagName("testcase");
    return new Report(
        IntStream.range(0, nodes.getLength())
            .mapToObj(i -> toCase((Element) nodes.item(i)))
            .toList());
  }

  long count(String outcome) {
    return cases.stream().filter(it -> it.outcome().equals(outcome)).count();
  }

  /** Asserts how the one test whose name starts so has ended. */
  void assertCase(String name, String outcome, String... texts) {
    List<Case> found = cases.stream().filter(it -> it.name().startsWith(name)).toList();
    assertEquals(
        List.of(outcome), found.stream().map(Case::outcome).toList(), name + " in " + this);
    for (String text : texts) {
      assertTrue(found.get(0).text().contains(text), () -> "no \"" + text + "\" in " + found);
    }
  }

  private static Case toCase(Element test) {
    for (String outcome : List.of("skipped", "failure", "error")) {
      NodeList details = test.getElementsByTagName(outcome);
      if (details.getLength() > 0) {
        return new Case(test.getAttribute("name"), outcome, details.item(0).getTextContent());
      }
    }
    return new Case(test.getAttribute("name"), "passed", "");
  }
}
