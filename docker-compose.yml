# A trainer and two workers. docs/operating/deployment.md has the variables and the overrides.
name: solvent

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  args:
    BASE_IMAGE: ${SOLVENT_BASE_IMAGE:-debian:bookworm-slim}
    BUILDER_IMAGE: ${SOLVENT_BUILDER_IMAGE:-${SOLVENT_BASE_IMAGE:-debian:bookworm-slim}}

x-container: &container
  # The images are built here, and are in no registry.
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  trainer:
    <<: *container
    image: solvent-trainer:${SOLVENT_TAG:-0.1.0}
    build:
      <<: *build
      target: trainer
    environment:
      SOLVENT_WORKERS: worker:50052
    ports:
      - 127.0.0.1:${SOLVENT_PORT:-50051}:50051
    volumes:
      - state:/var/lib/solvent
    restart: unless-stopped
    # Time to write the jobs' checkpoints.
    stop_grace_period: 30s

  # The name `worker` resolves to every replica, and the trainer looks it up again and again.
  worker:
    <<: *container
    image: solvent-worker:${SOLVENT_TAG:-0.1.0}
    build:
      <<: *build
      target: worker
    environment:
      SOLVENT_THREADS: ${SOLVENT_WORKER_THREADS:-1}
    deploy:
      replicas: 2
    restart: unless-stopped

  # The command line: docker compose run --rm solvent status
  # It depends on no service, or each command would scale the workers back to two.
  solvent:
    <<: *container
    profiles: [cli]
    image: solvent-trainer:${SOLVENT_TAG:-0.1.0}
    build:
      <<: *build
      target: trainer
    entrypoint: [solvent]
    environment:
      SOLVENT_TRAINER: trainer:50051
    volumes:
      # In the short form, a path with no leading ./ would name a volume.
      - type: bind
        source: ${SOLVENT_FILES:-.}
        target: /files
    working_dir: /files
    healthcheck:
      disable: true

volumes:
  state:
