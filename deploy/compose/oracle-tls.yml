# With both oracle.yml and tls.yml.
services:
  oracle:
    environment:
      SOLVENT_TLS_CERT: /run/secrets/tls.crt
      SOLVENT_TLS_KEY: /run/secrets/tls.key
      SOLVENT_TOKEN_FILE: /run/secrets/token
    secrets: [tls.crt, tls.key, token]
