sync:
  # A person starts each sync.
  Application:
    spec:
      syncPolicy: {automated: null}
