groups: [edge]
