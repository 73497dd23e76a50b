sync:
  # With one name, all of the team's apps share one project.
  AppProject:
    metadata: {name: payments}
    spec:
      sourceNamespaces: [payments-*]
      roles:
        - name: developers
          groups: [payments-developers]
          policies:
            - p, proj:payments:developers, applications, get, payments/*, allow
            - p, proj:payments:developers, applications, sync, payments/*, allow
