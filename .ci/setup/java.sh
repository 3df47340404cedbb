# A JDK of 17 or newer, and Maven, for the Java client.
command -v javac >/dev/null || apt_install default-jdk-headless
command -v mvn >/dev/null || apt_install maven
