cluster: eu-1
deployer: argocd
sync:
  # Each Application lives beside its workloads, where its team can see it.
  Application:
    metadata:
      namespace: "{namespace}"
