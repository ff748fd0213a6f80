# The images of the worker, the trainer and the CUDA trainer. From the repository's root:
#
#   docker build -f deploy/Dockerfile --target worker -t solvent-worker:0.1.0 .

# Debian, Ubuntu or any other image with glibc 2.34 or later.
ARG BASE_IMAGE=debian:bookworm-slim
# Where the programs are compiled. Nothing of it reaches the images, so this is the place for a
# proxy's certificate or a mirror's settings.
ARG BUILDER_IMAGE=${BASE_IMAGE}


FROM ${BUILDER_IMAGE} AS builder
SHELL ["/bin/bash", "-euo", "pipefail", "-c"]
# Without a package manager, environments.sh fetches micromamba.
RUN command -v micromamba mamba conda || \
    { apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl; }
WORKDIR /src
ENV CONDA_PKGS_DIRS=/tmp/packages CCACHE_DIR=/var/cache/ccache CCACHE_COMPILERCHECK=content
COPY environment.yml ./
COPY scripts/environments.sh scripts/


FROM builder AS cpu-build
COPY scripts/environments/blas.yml scripts/environments/
RUN source scripts/environments.sh; \
    install_toolchain build; \
    install_environment blas scripts/environments/blas.yml; \
    rm -rf /tmp/packages
COPY . .
RUN --mount=type=cache,id=solvent-ccache,target=/var/cache/ccache \
    SOLVENT_UNITY_BUILD=ON ./run build; \
    for part in worker trainer; do \
      .deps/build/bin/cmake --install build --strip --component $part --prefix /out/$part; \
    done; \
    rm -rf build /out/worker/lib/solvent/lib{mkl,openblas,blas,lapack}*; \
    # Arm has no libquadmath.
    shopt -s nullglob; \
    cp --dereference --remove-destination \
      .deps/blas/lib/lib{blas,lapack,gfortran,quadmath}.so.? /out/worker/lib/solvent


FROM builder AS cuda-build
COPY scripts/environments/cuda.yml scripts/environments/
RUN source scripts/environments.sh; \
    install_toolchain cuda; \
    rm -rf /tmp/packages
COPY . .
RUN --mount=type=cache,id=solvent-ccache,target=/var/cache/ccache \
    SOLVENT_UNITY_BUILD=ON ./run build-cuda solvent solvent-trainer solvent-health; \
    .deps/cuda/bin/cmake --install build-cuda --strip --component trainer --prefix /out/trainer; \
    rm -rf build-cuda


FROM ${BASE_IMAGE} AS server
RUN install --directory --owner 10001 --group 10001 /var/lib/solvent && \
    echo 'solvent:x:10001:10001::/var/lib/solvent:/usr/sbin/nologin' >>/etc/passwd && \
    echo 'solvent:x:10001:' >>/etc/group
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV PATH=/opt/solvent/bin:$PATH SOLVENT_HEALTH=0.0.0.0:50050 SOLVENT_METRICS=0.0.0.0:9464
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s \
    CMD ["solvent-health", "127.0.0.1:50050"]


FROM server AS worker
COPY --from=cpu-build /out/worker /opt/solvent
ENV SOLVENT_LISTEN=0.0.0.0:50052
EXPOSE 50052
ENTRYPOINT ["solvent-worker"]


FROM server AS trainer-settings
ENV SOLVENT_LISTEN=0.0.0.0:50051 SOLVENT_STATE=/var/lib/solvent
EXPOSE 50051
ENTRYPOINT ["solvent-trainer"]


FROM trainer-settings AS trainer-cuda
COPY --from=cuda-build /out/trainer /opt/solvent
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Where some clusters, such as GKE's, mount the driver.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64


FROM trainer-settings AS trainer
COPY --from=cpu-build /out/trainer /opt/solvent
