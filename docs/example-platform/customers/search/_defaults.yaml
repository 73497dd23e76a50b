sync:
  # With one name, all of the team's apps share one project.
  AppProject:
    metadata: {name: search}
    spec:
      sourceNamespaces: [search-*]
      roles:
        - name: developers
          groups: [search-developers]
          policies:
            - p, proj:search:developers, applications, get, search/*, allow
            - p, proj:search:developers, applications, sync, search/*, allow
