# Three NATS nodes, a primary, two followers and nginx, on one machine. See ../deploying.md.
name: voxeld

x-nats: &nats
  image: nats:2.10-alpine
  command: [nats-server, --config, /etc/nats/nats.conf]
  restart: unless-stopped
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
    interval: 5s
    start_period: 1m

x-nats-environment: &nats-environment
  # NATS parses a variable as it does its file, so without the inner quotes a password might be taken for a number.
  NATS_PASSWORD: '"${NATS_PASSWORD:?make one with openssl rand -hex 32}"'
  NATS_ROUTES: >-
    ["nats://route:${NATS_PASSWORD}@nats-1:6222",
    "nats://route:${NATS_PASSWORD}@nats-2:6222",
    "nats://route:${NATS_PASSWORD}@nats-3:6222"]

x-voxeld: &voxeld
  build: ../..
  restart: unless-stopped
  ulimits: { nofile: 65536 }
  depends_on:
    nats-1: { condition: service_healthy }
    nats-2: { condition: service_healthy }
    nats-3: { condition: service_healthy }

x-voxeld-environment: &voxeld-environment
  VOXELD_SECRET: ${VOXELD_SECRET:?make one with openssl rand -hex 32}
  VOXELD_NATS: nats://nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
  VOXELD_NATS_USER: voxeld
  VOXELD_NATS_PASSWORD: ${NATS_PASSWORD}

x-follower: &follower
  <<: *voxeld
  environment: &follower-environment
    <<: *voxeld-environment
    # Every node is listed, so that a promotion needs no change here.
    VOXELD_FOLLOW: http://primary:8080,http://follower-1:8080,http://follower-2:8080
  healthcheck:
    test: [CMD, voxeld, health, --ready]
    interval: 5s
    timeout: 6s
    start_period: 5m

services:
  nats-1:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats-1 }
    volumes: ["./nats.conf:/etc/nats/nats.conf:ro", "nats-1:/data"]
  nats-2:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats-2 }
    volumes: ["./nats.conf:/etc/nats/nats.conf:ro", "nats-2:/data"]
  nats-3:
    <<: *nats
    environment: { <<: *nats-environment, NATS_NAME: nats-3 }
    volumes: ["./nats.conf:/etc/nats/nats.conf:ro", "nats-3:/data"]

  primary:
    <<: *voxeld
    # Once a follower has been promoted, make this *follower-environment.
    environment: *voxeld-environment
    volumes: ["primary:/data"]
    healthcheck:
      test: [CMD, voxeld, health]
      interval: 5s
      timeout: 6s
      start_period: 30s
  follower-1:
    <<: *follower
    volumes: ["follower-1:/data"]
  follower-2:
    <<: *follower
    volumes: ["follower-2:/data"]

  nginx:
    image: nginx:1.28-alpine
    command: [nginx, -c, /etc/voxeld-nginx/nginx.conf, -g, "daemon off;"]
    restart: unless-stopped
    # A graceful stop would wait for every socket.
    stop_signal: SIGTERM
    ulimits: { nofile: 65536 }
    ports: ["${VOXELD_PUBLISH:-127.0.0.1:8080}:8080"]
    volumes: ["./nginx:/etc/voxeld-nginx:ro", "blobs:/var/cache/voxeld-nginx"]
    # Tokens are kept here, and so not on a disk.
    tmpfs: [/run]
    # nginx looks names up when it starts, so it starts again when Compose replaces a daemon.
    depends_on:
      primary: { condition: service_healthy, restart: true }
      follower-1: { condition: service_healthy, restart: true }
      follower-2: { condition: service_healthy, restart: true }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/readyz"]
      interval: 10s

volumes:
  nats-1:
  nats-2:
  nats-3:
  primary:
  follower-1:
  follower-2:
  blobs:
