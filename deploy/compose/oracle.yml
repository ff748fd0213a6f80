# Workers from an image that calls solvent.serve, beside the others.
services:
  trainer:
    environment:
      SOLVENT_WORKERS: worker:50052,oracle:50052
  oracle:
    image: ${SOLVENT_ORACLE_IMAGE:?name an image that calls solvent.serve}
    environment:
      SOLVENT_LISTEN: 0.0.0.0:50052
      SOLVENT_THREADS: ${SOLVENT_WORKER_THREADS:-1}
    deploy:
      replicas: 2
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # It reaps the solvers that a function leaves behind.
    init: true
    restart: unless-stopped
