plugins { `java-library` }

dependencies { implementation(project(":mpj")) }

tasks.jar { archiveFileName = "examples.jar" }
