#!/usr/bin/env bash
# Usage: deploy/make-secrets.sh [NAME_OR_IPV4...]
# Writes a token, an authority and one certificate for all the servers into deploy/secrets, or
# SOLVENT_SECRETS. The certificate lasts two years, and names Compose's services, loopback and the
# arguments.
set -euo pipefail

folder=${SOLVENT_SECRETS:-$(dirname "${BASH_SOURCE[0]}")/secrets}
names=DNS:trainer,DNS:worker,DNS:oracle,DNS:localhost,IP:127.0.0.1
for name in "$@"; do
  if [[ $name =~ ^[0-9.]+$ ]]; then
    names+=,IP:$name
  elif [[ $name =~ ^[A-Za-z0-9][A-Za-z0-9.-]*$ ]]; then
    names+=,DNS:$name
  else
    echo "make-secrets: '$name' is neither a host's name nor an IPv4 address" >&2
    exit 2
  fi
done
if [[ -e $folder ]]; then
  echo "make-secrets: $folder exists; remove it to make new secrets" >&2
  exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
(
  cd "$scratch"
  openssl ecparam -name prime256v1 -genkey -noout -out ca.key
  openssl ecparam -name prime256v1 -genkey -noout -out tls.key
  openssl req -new -key ca.key -subj "/CN=Solvent authority" |
    openssl x509 -req -sha256 -days 730 -signkey ca.key -out ca.crt \
      -extfile <(echo basicConstraints=critical,CA:TRUE)
  openssl req -new -key tls.key -subj /CN=solvent |
    openssl x509 -req -sha256 -days 730 -CA ca.crt -CAkey ca.key -set_serial 1 -out tls.crt \
      -extfile <(echo "subjectAltName=$names")
  openssl rand -hex 32 >token
)
# The folder keeps the host's other users out. The files must be readable by the containers' user.
# The authority's key is dropped, so that nothing else can be signed with it.
install -d -m 700 "$folder"
install -m 644 "$scratch"/{ca.crt,tls.crt,tls.key,token} "$folder"
echo "Wrote $folder"
