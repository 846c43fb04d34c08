# Compiles the team's crates, CUDA kernels included, on a node with no GPU.
# Keep the CUDA and Ubuntu versions equal to those of ../training-runtime, which runs what is built here.
ARG RUST=1.90.0
FROM docker.io/library/rust:${RUST}-slim-bookworm AS rust

FROM docker.io/nvidia/cuda:12.9.1-cudnn-devel-ubuntu24.04

# A crate's cargo config may name lld, mold or sccache.
# Ubuntu's archive keeps only the newest version of a package, so a pinned one soon stops installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        build-essential ca-certificates clang cmake git libssl-dev lld mold pkg-config protobuf-compiler sccache \
    && rm -rf /var/lib/apt/lists/*

# The steps point CARGO_HOME at their cache volume, so the toolchain lives outside it.
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo/bin /usr/local/cargo/bin
ENV RUSTUP_HOME=/usr/local/rustup \
    PATH=/usr/local/cargo/bin:$PATH

RUN cargo --version && nvcc --version
