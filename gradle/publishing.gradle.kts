// What the published projects share. `publish` fills build/repository, `publishToMavenLocal` ~/.m2.

apply(plugin = "maven-publish")

configure<JavaPluginExtension> {
    withSourcesJar()
    withJavadocJar()
}

tasks.named<Jar>("jar") {
    from(rootProject.file("LICENSE")) { into("META-INF") }
    manifest.attributes("Implementation-Title" to "mpj-rs", "Implementation-Version" to project.version)
}

tasks.named<Javadoc>("javadoc") {
    // Named in signatures that users cannot see, so it must be found but not documented.
    classpath += project.the<SourceSetContainer>()["main"].output.classesDirs
    exclude("**/internal/**")
    (options as StandardJavadocDocletOptions).apply {
        encoding = "UTF-8"
        addBooleanOption("Xdoclint:all,-missing", true)
        jFlags("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
        quiet()
    }
}

configure<PublishingExtension> {
    repositories.maven(rootProject.layout.buildDirectory.dir("repository"))
    // A Gradle plugin brings its own publications.
    if (!pluginManager.hasPlugin("java-gradle-plugin")) {
        publications.create<MavenPublication>("library") { from(components["java"]) }
    }
    publications.withType<MavenPublication>().configureEach {
        pom.name = project.name
        pom.description = project.description
        pom.licenses { license { name = "MIT" } }
    }
}
