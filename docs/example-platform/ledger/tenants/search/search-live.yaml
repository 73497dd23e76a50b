config:
  replicas: 3
