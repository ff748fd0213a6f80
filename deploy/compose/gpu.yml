# The CUDA trainer, on one NVIDIA GPU. The host needs the NVIDIA Container Toolkit.
services:
  trainer:
    image: solvent-trainer-cuda:${SOLVENT_TAG:-0.1.0}
    build:
      target: trainer-cuda
    environment:
      # With `auto`, a driver that is too old would go unnoticed.
      SOLVENT_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
