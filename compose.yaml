# RabbitMQ with its management UI, and Redis, on the standard ports of this machine only.
#   docker compose up --wait     start
#   docker compose down          stop; add --volumes to delete the data
name: rabbitmq-workshop

services:
  rabbitmq:
    image: ${WORKSHOP_RABBITMQ_IMAGE:-rabbitmq:4.2.5-management}
    hostname: rabbit # the node's data folder is named after it
    ports:
      - 127.0.0.1:5672:5672
      - 127.0.0.1:15672:15672
      - 127.0.0.1:15692:15692
    volumes:
      - rabbitmq:/var/lib/rabbitmq
    healthcheck:
      # A plain TCP probe: a CLI tool run as root during boot can leave a cookie that the server cannot read.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 2s
      retries: 60

  redis:
    image: ${WORKSHOP_REDIS_IMAGE:-redis:8.8.0}
    command: [redis-server, --appendonly, "yes"]
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 60

volumes:
  rabbitmq:
  redis:
