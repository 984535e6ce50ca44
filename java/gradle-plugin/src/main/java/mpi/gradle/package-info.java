/** The Gradle plugin {@code mpj-rs}, and its task type {@link mpi.gradle.MpiExec}. */
package mpi.gradle;
