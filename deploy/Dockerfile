# From the repository's root, after `mvn package`: docker build -f deploy/Dockerfile -t isomer .
FROM eclipse-temurin:17-jre

COPY sync-daemon/target/isomer /opt/isomer
RUN useradd --uid 10001 --create-home isomer
USER 10001
ENV PATH=/opt/isomer/bin:$PATH \
    JAVA_OPTS="-XX:MaxRAMPercentage=70"

# The first run archives the classes, which speeds up every later start.
RUN isomer --version

EXPOSE 8478
ENTRYPOINT ["isomer"]
CMD ["daemon", "--config", "/etc/isomer/isomer.yaml", "--listen", "0.0.0.0:8478", "--log-format", "json"]
