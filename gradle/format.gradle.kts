// google-java-format over all Java source. -Ponly=TEXT limits it to the paths that contain TEXT.

val formatter = configurations.create("formatter") { isCanBeConsumed = false }

val libs = the<VersionCatalogsExtension>().named("libs")

dependencies { formatter(libs.findLibrary("google-java-format").get()) }

fun registerFormatter(name: String, summary: String, vararg flags: String) = tasks.register<JavaExec>(name) {
    group = "formatting"
    description = summary
    classpath = formatter
    mainClass = "com.google.googlejavaformat.java.Main"
    jvmArgs("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
    jvmArgs(
        listOf("api", "code", "file", "parser", "tree", "util").map {
            "--add-exports=jdk.compiler/com.sun.tools.javac.$it=ALL-UNNAMED"
        },
    )
    args(*flags)
    val sources = fileTree(rootDir) { include("java/*/src/**/*.java", "examples/**/src/**/*.java", "tests/src/**/*.java") }
    val only = providers.gradleProperty("only").getOrElse("")
    val root = rootDir
    argumentProviders.add(CommandLineArgumentProvider { sources.map { it.toRelativeString(root) }.filter { only in it } })
}

registerFormatter("format", "Formats the Java source.", "--replace")

val checkFormat = registerFormatter("checkFormat", "Lists unformatted Java source.", "--dry-run", "--set-exit-if-changed")

tasks.named("check") { dependsOn(checkFormat) }
