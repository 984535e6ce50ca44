plugins {
    base
    `jvm-ecosystem`
}

val cargoManifest = providers.fileContents(layout.projectDirectory.file("Cargo.toml")).asText.get()
val release = Regex("""(?m)^version = "(.+)"""").find(cargoManifest)!!.groupValues[1]

allprojects {
    group = "mpj-rs"
    version = release
}

subprojects { apply(from = "$rootDir/gradle/java-conventions.gradle.kts") }

apply(from = "gradle/format.gradle.kts")

// Spelled as in NativeLoader and mpjrun.sh.
val platform = System.getProperty("os.name").lowercase().replace("mac os x", "macos").substringBefore(' ') + "-" +
    System.getProperty("os.arch").replace("amd64", "x86_64").replace("arm64", "aarch64")

// -Pnatives=FOLDER takes the native code from FOLDER/PLATFORM/ instead of compiling it, and makes build/release.
val givenNatives = providers.gradleProperty("natives").orNull?.let(::file)

require(givenNatives?.isDirectory != false) { "-Pnatives names $givenNatives, which is no folder." }

// -Pportable makes build/portable, which on Linux uses the POSIX calls that macOS gets.
val isPortable = providers.gradleProperty("portable").isPresent

val cargoOutput = file(providers.environmentVariable("CARGO_TARGET_DIR").getOrElse("target")).resolve("release")
val launcher = if (platform.startsWith("windows")) "mpjrun.exe" else "mpjrun"
val nativeFiles = listOf(System.mapLibraryName("mpj"), launcher).map(cargoOutput::resolve)

val cargoBuild = tasks.register<Exec>("cargoBuild") {
    description = "Builds the native library and the launcher."
    inputs.files("Cargo.toml", "Cargo.lock", fileTree("native"))
    outputs.files(nativeFiles)
    commandLine("cargo", "build", "--release", "--quiet")
    if (isPortable) args("--features", "mpj-transport/portable")
}

fun CopySpec.nativesInto(folder: String) = when (givenNatives) {
    null -> from(cargoBuild) { into("$folder/$platform") }
    else -> from(givenNatives) { into(folder) }
}

val nativeResources = tasks.register<Sync>("nativeResources") {
    description = "Lays the native libraries out as the jar carries them."
    nativesInto("mpi/internal/native")
    exclude("**/mpjrun*")
    into(layout.buildDirectory.dir("native-resources"))
}

configurations.consumable("nativeLibrary") { outgoing.artifact(nativeResources) }

val library = configurations.create("library") { isCanBeConsumed = false }

val junitExtension = configurations.create("junitExtension") {
    isCanBeConsumed = false
    isTransitive = false
}

dependencies {
    library(project(":mpj"))
    junitExtension(project(":mpj-junit"))
}

val dist = tasks.register<Sync>("dist") {
    group = "distribution"
    description = "Assembles build/dist or build/release, which serves as MPJ_HOME."
    into(layout.buildDirectory.dir(if (givenNatives != null) "release" else if (isPortable) "portable" else "dist"))
    from("LICENSE")
    into("bin") {
        from("bin")
        filePermissions { unix("rwxr-xr-x") }
    }
    // Whole copies, because people put any one of these alone on a class path.
    for (name in listOf("mpj.jar", "mpi.jar", "starter.jar")) {
        into("lib") { from(library).rename(".+", name) }
    }
    into("lib") { from(junitExtension) }
    nativesInto("lib/native")
    filesMatching("**/mpjrun") { permissions { unix("rwxr-xr-x") } }
}

fun AbstractArchiveTask.packDist() {
    group = "distribution"
    description = "Packs the distribution into build/distributions."
    if (givenNatives == null) archiveClassifier = platform
    into("mpj-rs-$release")
    from(dist)
    // Gradle gives all files of an archive the same permissions, unless it is told otherwise.
    filesMatching(listOf("**/bin/*", "**/mpjrun")) { permissions { unix("rwxr-xr-x") } }
}

val distTar = tasks.register<Tar>("distTar") {
    packDist()
    compression = Compression.GZIP
    archiveExtension = "tar.gz"
}

val distZip = tasks.register<Zip>("distZip") { packDist() }

tasks.assemble { dependsOn(distTar, distZip) }
