# Argo CD cannot reach this cluster, so Flux runs in it.
cluster: edge-1
deployer: flux
sync:
  Kustomization:
    spec: {wait: true, timeout: 5m}
