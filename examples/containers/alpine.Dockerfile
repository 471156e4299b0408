# From a folder that holds the release archive:
#   docker build -f alpine.Dockerfile -t ama .
#   docker run --rm -it -e ANTHROPIC_API_KEY -v "$PWD:/work" --user "$(id -u)" ama
FROM alpine:3
ARG TARGET=linux-x64-musl
# ama needs the first two. With git, rewind covers what commands change.
RUN apk add --no-cache libstdc++ libgcc git
ADD ama-${TARGET}.tar.gz /opt/ama/
ENV PATH="/opt/ama:$PATH" HOME=/tmp
WORKDIR /work
ENTRYPOINT ["ama"]
