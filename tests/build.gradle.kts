plugins { `java-library` }

// src/main holds programs that run on ranks, src/test the JUnit drivers, src/bench the benchmark.
val bench = sourceSets.create("bench")

// Runs the benchmark on each MPI in turn. It never runs on a rank, so it may use Java 17.
val benchDriver = sourceSets.create("benchDriver")

tasks.named<JavaCompile>(benchDriver.compileJavaTaskName) { options.release = 17 }

val programs = configurations.create("programs") {
    isCanBeConsumed = false
    isTransitive = false
}

dependencies {
    implementation(project(":mpj"))
    "benchImplementation"(project(":mpj"))
    programs(project(":examples"))
    programs(sourceSets.main.get().output)
    programs(bench.output)
}

tasks.test {
    dependsOn(":dist")
    val dist = rootProject.layout.buildDirectory.dir("dist").get().asFile
    val classPath: FileCollection = programs
    inputs.dir(dist)
    inputs.files(classPath, benchDriver.output, "bench.sh", fileTree("src/bench/c"))
    systemProperty("mpj.test.root", rootDir)
    jvmArgumentProviders.add(CommandLineArgumentProvider { listOf("-Dmpj.test.programs=${classPath.asPath}") })
    // The drivers only start processes and wait for them.
    jvmArgs("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
    // Many tests mostly wait for a time limit or a report.
    maxParallelForks = 2
}
