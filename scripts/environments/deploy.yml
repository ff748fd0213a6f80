# What the deployment tests need beside a Docker engine.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytest=9.1
  - grpcurl=1.9.3
  - openssl=3.6
  - micromamba=2
  # Later releases refuse to build with conda-forge's buildx, which states no version.
  - docker-compose=2.33
  - docker-buildx=0.34
  - prometheus=2.34
  - kubernetes-helm=4.2
  - kubernetes-server=1.34
  - kubernetes-client=1.34
  - etcd=3.4
  - kubernetes-node=1.34
  - cni-plugins=1.3
  - coredns=1.8
