<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars of Kdc.java. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>fkinspect.test</groupId>
  <artifactId>kerberos</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kerby</groupId>
      <artifactId>kerb-simplekdc</artifactId>
      <version>2.0.3</version>
    </dependency>
  </dependencies>
</project>
