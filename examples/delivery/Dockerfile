# The tour's solver as a worker. From the repository's root:
#
#   docker build -f examples/delivery/Dockerfile -t delivery-oracle .
ARG BASE_IMAGE=python:3.12-slim

FROM ${BASE_IMAGE}
COPY . /src
RUN pip install --no-cache-dir '/src[pandas,scipy]'
USER 10001:10001
ENV SOLVENT_LISTEN=0.0.0.0:50052
ENTRYPOINT ["python", "/src/examples/delivery/tour.py", "--serve"]
