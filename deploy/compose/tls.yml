# TLS and a bearer token on every connection. deploy/make-secrets.sh writes the files.
x-server: &server
  SOLVENT_TLS_CERT: /run/secrets/tls.crt
  SOLVENT_TLS_KEY: /run/secrets/tls.key
  SOLVENT_TOKEN_FILE: /run/secrets/token

services:
  trainer:
    environment:
      <<: *server
      SOLVENT_WORKER_TLS_CA: /run/secrets/ca.crt
      SOLVENT_WORKER_TOKEN_FILE: /run/secrets/token
    secrets: [ca.crt, tls.crt, tls.key, token]
  worker:
    environment: *server
    secrets: [tls.crt, tls.key, token]
  solvent:
    entrypoint: [solvent, --tls-ca, /run/secrets/ca.crt, --token-file, /run/secrets/token]
    secrets: [ca.crt, token]

secrets:
  ca.crt:
    file: ${SOLVENT_SECRETS:-./deploy/secrets}/ca.crt
  tls.crt:
    file: ${SOLVENT_SECRETS:-./deploy/secrets}/tls.crt
  tls.key:
    file: ${SOLVENT_SECRETS:-./deploy/secrets}/tls.key
  token:
    file: ${SOLVENT_SECRETS:-./deploy/secrets}/token
