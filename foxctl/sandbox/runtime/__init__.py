"""Runs MinIO and the stack's own storage Jobs as real processes. Every other pod only changes its status."""
