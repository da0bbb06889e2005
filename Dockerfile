# The application alone, for docker-compose.yml. Neo4j runs in a container of its own.
FROM python:3.13-slim

# git and ssh, to read and fetch repositories. A mounted repository usually belongs to another user, which git refuses
# lest its settings run a program. graphdb-app lets them run none, so every folder is safe here.
RUN apt-get update && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*' \
    && useradd --uid 1000 --create-home graphdb
COPY . /source
RUN pip install --no-cache-dir /source && rm -rf /source

# Writable by whichever user runs the container.
ENV HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba
USER 1000:1000
WORKDIR /workspace
ENTRYPOINT ["graphdb-app"]
CMD ["--help"]
