// What every Java project of this build shares.

apply(plugin = "java-library")
apply(plugin = "checkstyle")

val libs = rootProject.the<VersionCatalogsExtension>().named("libs")

dependencies {
    "testImplementation"(libs.findLibrary("junit-jupiter").get())
    "testRuntimeOnly"(libs.findLibrary("junit-launcher").get())
}

configure<CheckstyleExtension> {
    toolVersion = libs.findVersion("checkstyle").get().requiredVersion
    configDirectory = rootProject.file("gradle/checkstyle")
    maxWarnings = 0
}

tasks.withType<Checkstyle>().configureEach {
    // The rules read source only, so they need not wait for cargo.
    classpath = files()
    reports.html.required = false
}

tasks.withType<JavaCompile>().configureEach {
    // Whatever runs on a rank must run on JDK 8.
    options.release = if (name == "compileTestJava") 17 else 8
    options.encoding = "UTF-8"
    // "options" only says that Java 8 is old.
    options.compilerArgs.addAll(listOf("-Xlint:all,-options", "-Werror"))
}

tasks.withType<Test>().configureEach {
    useJUnitPlatform()
    systemProperty("junit.jupiter.execution.timeout.default", "5 m")
    // The encoding of file names and arguments follows the locale.
    environment("LC_ALL", if (System.getProperty("os.name").startsWith("Mac")) "en_US.UTF-8" else "C.UTF-8")
    inputs.property("ci", providers.environmentVariable("CI").orElse(""))
    testLogging {
        events("failed", "skipped", "standard_error")
        setExceptionFormat("full")
    }
}
