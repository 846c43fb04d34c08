#!/usr/bin/env bash
# Deletes the run's MPIJob, if it has one, and waits until its pods are gone.
. ../../shared/scripts/lib.sh
. ./kubectl.sh

if serves mpijobs.kubeflow.org; then
  kube delete mpijobs.kubeflow.org "$JOB" --ignore-not-found --cascade=foreground --timeout=5m
fi
echo "No MPIJob is left."
