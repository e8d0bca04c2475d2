FROM debian:bookworm-slim AS build
WORKDIR /src
COPY .make/setup.sh .make/packages.txt .make/
RUN sh .make/setup.sh build && apt-get install -y -qq --no-install-recommends make
COPY . .
# Behind a proxy that inspects TLS, put its certificate in build/extra-ca.crt, and npm will trust it.
RUN if [ -f build/extra-ca.crt ]; then export NODE_EXTRA_CA_CERTS=/src/build/extra-ca.crt; fi \
    && make install DESTDIR=/out \
    && strip /out/usr/local/bin/voxeld \
    && sh .make/libraries.sh build/voxeld > /libraries.txt

FROM debian:bookworm-slim
COPY --from=build /libraries.txt /tmp/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        ca-certificates $(cut -d' ' -f2 /tmp/libraries.txt) \
    && rm -rf /var/lib/apt/lists/* /tmp/libraries.txt \
    && groupadd --gid 10001 voxeld \
    && useradd --uid 10001 --gid voxeld --home-dir /data --shell /usr/sbin/nologin voxeld \
    && install -d -o voxeld -g voxeld -m 700 /data
COPY --from=build /out/ /

# As variables, these also reach the commands that `docker exec` runs.
ENV VOXELD_DATA=/data VOXELD_LISTEN=0.0.0.0:8080
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["voxeld", "health"]
ENTRYPOINT ["voxeld"]
CMD ["serve"]
