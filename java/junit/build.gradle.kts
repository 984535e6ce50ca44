plugins { `java-library` }

description = "JUnit tests that run on several MPI ranks."

apply(from = "$rootDir/gradle/publishing.gradle.kts")

dependencies {
    api(project(":mpj"))
    // Not in the POM, where Maven would mix these versions with the project's own.
    compileOnly(libs.junit.oldest.api)
    compileOnly(libs.junit.oldest.launcher)
}

tasks.jar {
    archiveFileName = "mpj-junit.jar"
    manifest.attributes("Automatic-Module-Name" to "mpi.junit")
}
