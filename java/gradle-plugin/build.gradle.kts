plugins { `java-gradle-plugin` }

description = "Adds mpj-rs to a Gradle project, and runs its programs on several ranks."

apply(from = "$rootDir/gradle/publishing.gradle.kts")

gradlePlugin.plugins.create("mpj") {
    id = "mpj-rs"
    implementationClass = "mpi.gradle.MpiPlugin"
}

tasks.processResources {
    val versions = mapOf("mpj" to project.version, "junit" to libs.versions.junit.plugin.get())
    inputs.properties(versions)
    expand(versions)
}

tasks.jar { manifest.attributes("Automatic-Module-Name" to "mpi.gradle") }
