plugins { `java-library` }

description = "MPI for Java, with the API of MPJ Express and a core in Rust."

apply(from = "$rootDir/gradle/publishing.gradle.kts")

val nativeLibrary = configurations.create("nativeLibrary") { isCanBeConsumed = false }

dependencies { nativeLibrary(project(":", "nativeLibrary")) }

tasks.processResources { from(nativeLibrary) }

tasks.jar {
    archiveFileName = "mpj.jar"
    // Every rank loads its classes from here, and inflating them would slow each start.
    entryCompression = ZipEntryCompression.STORED
    manifest.attributes(
        "Main-Class" to "runtime.starter.MPJRun",
        "Automatic-Module-Name" to "mpi",
        "Enable-Native-Access" to "ALL-UNNAMED",
    )
}
