// "../.." is a clone of mpj-rs. It gives the plugin here, and the library below.
pluginManagement { includeBuild("../..") }

includeBuild("../..")

rootProject.name = "pi"
