import javax.xml.parsers.DocumentBuilderFactory
import javax.xml.xpath.XPathFactory

rootProject.name = "mpj-rs"

include("mpj", "mpj-junit", "mpj-gradle-plugin", "examples", "tests")

project(":mpj").projectDir = file("java/mpj")
project(":mpj-junit").projectDir = file("java/junit")
project(":mpj-gradle-plugin").projectDir = file("java/gradle-plugin")

/** The mirror of Maven Central that the user's Maven settings name, if any. */
fun centralMirror(): String? {
    val settings = File(System.getProperty("user.home"), ".m2/settings.xml")
    if (!settings.isFile) return null
    val document = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(settings)
    val covers = listOf("central", "*", "external:*").joinToString(" or ") {
        "contains(concat(',', normalize-space(mirrorOf), ','), ',$it,')"
    }
    val query = "/settings/mirrors/mirror[($covers) and not(contains(mirrorOf, '!central'))]/url"
    return XPathFactory.newInstance().newXPath().evaluate(query, document).trim().ifEmpty { null }
}

dependencyResolutionManagement.repositories {
    when (val mirror = centralMirror()) {
        null -> mavenCentral()
        else -> maven(mirror) { isAllowInsecureProtocol = mirror.startsWith("http:") }
    }
}
