FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /build
COPY pom.xml ./
COPY .mvn .mvn
COPY src/main src/main
RUN mvn --batch-mode --no-transfer-progress package -Dmaven.test.skip -Dspotless.check.skip -Dcheckstyle.skip

FROM eclipse-temurin:25-jre
WORKDIR /app
COPY --from=build /build/target/waybill.jar ./
# A number, so that an orchestrator can tell that the user is not root.
USER 10001:10001
# The default is loopback, which a published port cannot reach.
ENV SERVER_ADDRESS=0.0.0.0
EXPOSE 8080
ENTRYPOINT ["java", "-jar", "waybill.jar"]
