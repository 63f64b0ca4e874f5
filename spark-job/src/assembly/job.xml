<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>job</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>.</outputDirectory>
    </fileSet>
    <!-- Jars within the jar, where Spark's class loaders do not look. -->
    <fileSet>
      <directory>../sync-daemon/target/isomer/lib</directory>
      <outputDirectory>isomer-lib</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
