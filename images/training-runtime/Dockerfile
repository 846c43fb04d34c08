# syntax=docker/dockerfile:1
# Runs the binaries of ../builder on a GPU, with the Nsight Systems CLI.
# FLAVOR=devel adds nvcc and the headers, for a binary that compiles kernels as it runs.
ARG FLAVOR=runtime
FROM docker.io/nvidia/cuda:12.9.1-cudnn-${FLAVOR}-ubuntu24.04

ARG DEVTOOLS=developer.download.nvidia.com/devtools/repos/ubuntu2404/amd64
ADD --chmod=644 https://$DEVTOOLS/nvidia.pub /etc/apt/keyrings/nvidia-devtools.asc

# A pinned version stops installing when the index moves on. The image's tag is the pin, and each profile records
# the version of nsys that made it.
# hadolint ignore=DL3008
RUN echo "deb [signed-by=/etc/apt/keyrings/nvidia-devtools.asc] https://$DEVTOOLS/ /" \
        >/etc/apt/sources.list.d/devtools.list \
    && apt-get update \
    && apt-get install --yes --no-install-recommends nsight-systems-cli \
    && rm -rf /var/lib/apt/lists/* \
    && nsys --version
