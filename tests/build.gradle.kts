plugins { `java-library` }

// src/main holds programs that run on ranks, src/test the JUnit drivers, src/bench the benchmark.
val bench = sourceSets.create("bench")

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
    inputs.files(classPath)
    systemProperty("mpj.test.root", rootDir)
    jvmArgumentProviders.add(CommandLineArgumentProvider { listOf("-Dmpj.test.programs=${classPath.asPath}") })
    // The drivers only start processes and wait for them.
    jvmArgs("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
}
