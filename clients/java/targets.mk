JAVA_CLIENT := clients/java
JAVA_BOT := $(JAVA_CLIENT)/examples/bot
# Short builds spend less on the JVM's second compiler than it would save them.
MAVEN := MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC $$MAVEN_OPTS" mvn --batch-mode --quiet

.PHONY: java lint-java no-java

# `make test` runs this client's tests through pytest, which builds it or says why it cannot.
ifneq ($(shell command -v mvn),)
lint: lint-java
else
lint: no-java
endif

no-java:
	@echo "Skipping the Java client. To include it, install a JDK of 17 or newer, and Maven."
	@test -z "$$CI"

java: $(JAVA_BOT)/target/classes/MyBot.class ## Install the Java client in ~/.m2, and build its example bot.

lint-java: java
	$(MAVEN) --file $(JAVA_CLIENT) checkstyle:check animal-sniffer:check

$(JAVA_BOT)/target/classes/MyBot.class: $(shell find proto $(JAVA_CLIENT) -name target -prune -o -type f -not -name '*.md' -print)
	$(MAVEN) --file $(JAVA_CLIENT) install -DskipTests
	rm -rf $(JAVA_BOT)/target
	$(MAVEN) --file $(JAVA_BOT) compile dependency:copy-dependencies
