# ama and its C libraries, with no shell, package manager or users. From a folder that holds the release archive:
#   docker build -f distroless.Dockerfile -t ama .
#   docker run --rm -e ANTHROPIC_API_KEY -v "$PWD:/work" --user "$(id -u)" ama -p "Explain this project"
FROM debian:stable-slim AS root
ARG TARGET=linux-x64
ADD ama-${TARGET}.tar.gz /release/
RUN mkdir -p /image/work && mkdir -m 1777 /image/tmp \
    && cp /release/ama /release/LICENSE /release/THIRD-PARTY.md /image/ \
    && ldd /release/ama | grep -o '/[^ ]*' | xargs cp --parents --dereference -t /image

FROM scratch
COPY --from=root /image/ /
ENV AMA_DATA_DIR=/tmp/ama
WORKDIR /work
ENTRYPOINT ["/ama"]
