# The toolchain and libraries. One channel, so that they share one Protobuf and one Abseil.
channels:
  - conda-forge
dependencies:
  - cxx-compiler=2.0.0
  # The oldest glibc that the programs run on. Unpinned, it would follow the host that builds them.
  - sysroot_linux-64=2.34
  - cmake=4.4
  - ninja=1.13
  - pkg-config=0.29
  - ccache=4.14
  - libtorch=2.10=cpu*
  - libgrpc=1.78.1
  - libprotobuf=6.33.5
  - libabseil=20260107.1
  - coin-or-cbc=2.10.13
  - highs=1.15.1
  - libosqp=1.0.0
  - eigen=5.0
  - liblightgbm=4.7=cpu*
  - libarrow=24
  - libparquet=24
  - icu=78.3
  - re2=2025.11.05
  - libiconv=1.18
  - libutf8proc=2.11
  - libzip=1.12
  - pugixml=1.15
  - libsqlite=3.54
  - openssl=3.6
  - cli11=2.7.2
  - nlohmann_json=3.12
  - libboost-headers=1.91
  - jemalloc=5.3
  - prometheus-cpp=1.3.0
  - gtest=1.17
  - gmock=1.17
