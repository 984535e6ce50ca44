/**
 * Drivers that run in a Windows JVM: on Windows through Gradle's {@code windowsTest}, and on Linux
 * under Wine through {@code make test-windows}. {@code make test} runs those tagged {@code brief}.
 */
package mpi.tests.windows;
