# RabbitMQ with its management UI, and Redis, on the standard ports of this machine only.
#   docker compose up --wait                       start
#   docker compose --profile postgres up --wait    start with PostgreSQL, for lesson 09
#   docker compose --profile postgres down         stop them all; add --volumes to delete the data
name: rabbitmq-workshop

services:
  rabbitmq:
    image: ${WORKSHOP_RABBITMQ_IMAGE:-rabbitmq:4.2.5-management}
    hostname: rabbit # the node's data folder is named after it
    # The plugins and settings of ./workshop up. They are copied, so that the server can read them whoever owns them here.
    command:
      - bash
      - -ec
      - |
        install -o rabbitmq -m 644 /workshop/*.conf /etc/rabbitmq/conf.d
        install -o rabbitmq -m 644 /workshop/enabled_plugins /workshop/advanced.config /etc/rabbitmq
        # lessons.conf refuses transient queues. An older volume may hold one, and RabbitMQ would then not boot.
        [[ -e /var/lib/rabbitmq/mnesia/rabbit@rabbit ]] || touch /var/lib/rabbitmq/with-lessons.conf
        [[ -e /var/lib/rabbitmq/with-lessons.conf ]] || rm /etc/rabbitmq/conf.d/lessons.conf
        exec docker-entrypoint.sh rabbitmq-server
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672
      - 127.0.0.1:15692:15692
    volumes:
      - rabbitmq:/var/lib/rabbitmq
      - ./tools/lab/src/main/resources/workshop/lab/server:/workshop:ro,z
    healthcheck:
      # A plain TCP probe: a CLI tool run as root during boot can leave a cookie that the server cannot read.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 1s
      retries: 120

  redis:
    image: ${WORKSHOP_REDIS_IMAGE:-redis:8.8.0}
    command: [redis-server, --appendonly, "yes"]
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 1s
      retries: 120

  postgres:
    profiles: [postgres]
    image: ${WORKSHOP_POSTGRES_IMAGE:-postgres:18.6}
    environment:
      POSTGRES_USER: workshop # also the name of the database
      POSTGRES_PASSWORD: workshop
      PGDATA: /var/lib/postgresql/18/docker # an older image would write outside the volume
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP: while the image sets up new data, a temporary server answers on the local socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=workshop]
      interval: 1s
      retries: 120

volumes:
  postgres:
  rabbitmq:
  redis:
