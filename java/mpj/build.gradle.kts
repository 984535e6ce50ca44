plugins { `java-library` }

val nativeLibrary = configurations.create("nativeLibrary") { isCanBeConsumed = false }

dependencies { nativeLibrary(project(":", "nativeLibrary")) }

tasks.processResources { from(nativeLibrary) }

tasks.jar {
    archiveFileName = "mpj.jar"
    // Every rank loads its classes from here, and inflating them would slow each start.
    entryCompression = ZipEntryCompression.STORED
    from(rootProject.file("LICENSE")) { into("META-INF") }
    manifest.attributes(
        "Main-Class" to "runtime.starter.MPJRun",
        "Automatic-Module-Name" to "mpi",
        "Enable-Native-Access" to "ALL-UNNAMED",
        "Implementation-Title" to "mpj-rs",
        "Implementation-Version" to project.version,
    )
}
