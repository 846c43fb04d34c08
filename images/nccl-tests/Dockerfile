# syntax=docker/dockerfile:1
# CUDA's base image, made fit for the MPI operator: sshd, Open MPI, NCCL and the four programs of nccl-test.
# The launcher pulls it onto a small node too, so the compiler stays behind.
FROM docker.io/nvidia/cuda:12.9.1-devel-ubuntu24.04 AS build

# Ubuntu's archive keeps only the newest version of a package, so a pinned one soon stops installing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libopenmpi-dev \
    && rm -rf /var/lib/apt/lists/*

# v2.19.6
ADD https://github.com/NVIDIA/nccl-tests.git#a0b82b2260cf5152b9f8c061bbf7eaf0ba096432 /nccl-tests
WORKDIR /nccl-tests
RUN make -j"$(nproc)" \
    && make -j"$(nproc)" MPI=1 NAME_SUFFIX=_mpi MPI_HOME="/usr/lib/$(uname -m)-linux-gnu/openmpi" \
    && mkdir -p /staged/bin /staged/lib \
    && for name in all_gather all_reduce broadcast reduce_scatter; do \
        cp "build/${name}_perf" "build/${name}_perf_mpi" /staged/bin/; \
    done \
    && cp --no-dereference /usr/lib/*-linux-gnu/libnccl.so.2* /staged/lib/

FROM docker.io/nvidia/cuda:12.9.1-base-ubuntu24.04

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openmpi-bin openssh-client openssh-server \
    && rm -rf /var/lib/apt/lists/*

# The operator mounts a key of the job's own at /root/.ssh, read-only and with modes that sshd would refuse.
# Workers are new with every job, so no host key can be known.
RUN mkdir -p /run/sshd \
    && printf '%s\n' 'StrictModes no' 'PasswordAuthentication no' >/etc/ssh/sshd_config.d/mpi.conf \
    && printf '%s\n' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel ERROR' \
        >/etc/ssh/ssh_config.d/mpi.conf

COPY --from=build /staged/ /usr/local/
RUN ldconfig && sshd -t && mpirun --version
