<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.tiffin</groupId>
  <artifactId>tiffin-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <name>Tiffin's build</name>
  <description>How every module is compiled, checked, tested and packaged</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>clients/java/client</module>
    <module>clients/java/spring-boot-starter</module>
    <!-- The node. -->
    <module>src</module>
    <module>clients/java/test-kit</module>
  </modules>

  <!-- No dependency is managed here, since that would reach the users of every module. -->
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- Failsafe does not heed -DskipTests by itself. -->
    <skipTests>false</skipTests>
    <skipITs>${skipTests}</skipITs>
    <!-- A class that -Dtest or -Dit.test names is in only one of the modules. The node's pom catches a misspelt one. -->
    <surefire.failIfNoSpecifiedTests>false</surefire.failIfNoSpecifiedTests>
    <failsafe.failIfNoSpecifiedTests>false</failsafe.failIfNoSpecifiedTests>
    <jspecify.version>1.0.1</jspecify.version>
    <vertx.version>5.2.3</vertx.version>
    <json-schema-validator.version>2.0.8</json-schema-validator.version>
    <!-- Version 8 needs Jackson 3. -->
    <zjsonpatch.version>7.9.0</zjsonpatch.version>
    <commons-lang3.version>3.20.0</commons-lang3.version>
    <commons-text.version>1.15.0</commons-text.version>
    <junit.version>5.14.5</junit.version>
    <assertj.version>3.27.7</assertj.version>
    <awaitility.version>4.4.0</awaitility.version>
    <errorprone>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -Xep:ArrayRecordComponent:OFF</errorprone>
    <!-- Tests end too soon to repay the optimising compiler. Without it the code cache defaults to too little. -->
    <test.jvm>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m -XX:+UseSerialGC</test.jvm>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <parameters>true</parameters>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <argLine>-Xmx2g ${test.jvm}</argLine>
            <workingDirectory>${project.parent.basedir}</workingDirectory>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <argLine>-Xmx1g ${test.jvm}</argLine>
            <environmentVariables>
              <!-- For src/test/install-artifacts. -->
              <MAVEN_REPOSITORY>${settings.localRepository}</MAVEN_REPOSITORY>
            </environmentVariables>
            <workingDirectory>${project.parent.basedir}</workingDirectory>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.4.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
          <configuration>
            <doclint>all,-missing</doclint>
            <quiet>true</quiet>
            <detectOfflineLinks>false</detectOfflineLinks>
            <additionalJOptions>
              <option>-J-XX:TieredStopAtLevel=1</option>
            </additionalJOptions>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- Both are on unless -Dquick is given, as the launcher does. -->
    <profile>
      <id>sources-and-javadoc</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- They run before a module's slow tests, so that mvn test does not wait for them. -->
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <properties>
        <!-- This passes -Werror, which stops at the first class with a warning. Set it to false to list them all. -->
        <checks.failOnWarning>true</checks.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <!-- One run covers every module. -->
            <inherited>false</inherited>
            <configuration>
              <java>
                <includes>
                  <include>src/*/java/**/*.java</include>
                  <include>clients/java/**/src/*/java/**/*.java</include>
                  <include>examples/**/*.java</include>
                  <include>perf/**/*.java</include>
                </includes>
                <palantirJavaFormat>
                  <version>2.103.0</version>
                </palantirJavaFormat>
              </java>
            </configuration>
            <executions>
              <execution>
                <phase>pre-integration-test</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
        <pluginManagement>
          <plugins>
            <plugin>
              <artifactId>maven-compiler-plugin</artifactId>
              <configuration>
                <annotationProcessorPaths>
                  <path>
                    <groupId>com.google.errorprone</groupId>
                    <artifactId>error_prone_core</artifactId>
                    <version>2.42.0</version>
                  </path>
                  <path>
                    <groupId>com.uber.nullaway</groupId>
                    <artifactId>nullaway</artifactId>
                    <version>0.14.4</version>
                  </path>
                </annotationProcessorPaths>
              </configuration>
              <!-- Each compiles its sources once more, into a folder that nothing reads. The goal "compile" would make that
                   folder the project's artifact. -->
              <executions>
                <execution>
                  <id>check-main</id>
                  <phase>pre-integration-test</phase>
                  <goals>
                    <goal>testCompile</goal>
                  </goals>
                  <configuration>
                    <compileSourceRoots>
                      <root>${project.build.sourceDirectory}</root>
                    </compileSourceRoots>
                    <outputDirectory>${project.build.directory}/checked/main</outputDirectory>
                    <failOnWarning>${checks.failOnWarning}</failOnWarning>
                    <!-- Always compiles: a run that failed can leave classes that look up to date. -->
                    <staleMillis>-2000000000</staleMillis>
                    <compilerArgs>
                      <arg>-Xlint:all,-processing,-classfile,-serial,-try,-path</arg>
                      <arg>-XDcompilePolicy=simple</arg>
                      <arg>--should-stop=ifError=FLOW</arg>
                      <arg>${errorprone} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=dev.tiffin,perf -XepOpt:NullAway:ExcludedFieldAnnotations=picocli.CommandLine.Option,picocli.CommandLine.Parameters,picocli.CommandLine.Mixin,picocli.CommandLine.Spec,picocli.CommandLine.ParentCommand</arg>
                    </compilerArgs>
                  </configuration>
                </execution>
                <execution>
                  <id>check-tests</id>
                  <phase>pre-integration-test</phase>
                  <goals>
                    <goal>testCompile</goal>
                  </goals>
                  <configuration>
                    <outputDirectory>${project.build.directory}/checked/tests</outputDirectory>
                    <failOnWarning>${checks.failOnWarning}</failOnWarning>
                    <!-- Always compiles: a run that failed can leave classes that look up to date. -->
                    <staleMillis>-2000000000</staleMillis>
                    <compilerArgs>
                      <arg>-Xlint:all,-processing,-classfile,-serial,-try,-path</arg>
                      <arg>-XDcompilePolicy=simple</arg>
                      <arg>--should-stop=ifError=FLOW</arg>
                      <arg>${errorprone} -Xep:NullAway:OFF</arg>
                    </compilerArgs>
                  </configuration>
                </execution>
              </executions>
            </plugin>
          </plugins>
        </pluginManagement>
      </build>
    </profile>
  </profiles>
</project>
