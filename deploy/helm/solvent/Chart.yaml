apiVersion: v2
name: solvent
description: A trainer for decision-focused learning, and solver workers that scale
version: 0.1.0
appVersion: 0.1.0
# gRPC probes are stable from here.
kubeVersion: ">=1.27.0-0"
