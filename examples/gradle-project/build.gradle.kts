plugins {
    application
    id("mpj-rs")
}

repositories { mavenCentral() }

application { mainClass = "pi.Pi" }

tasks.test { testLogging { events("passed", "failed") } }
