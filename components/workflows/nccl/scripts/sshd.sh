#!/bin/sh
# A worker only waits for mpirun to log in.
exec /usr/sbin/sshd -De
